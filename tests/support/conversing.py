"""The real conversation and mind over a scripted model, with a speaker that plays only when a test lets it."""

import asyncio
import time
from contextlib import asynccontextmanager
from dataclasses import replace

import numpy as np

from sayso import config
from sayso.app.mind import open_mind, open_shared
from sayso.audio.playback import Speaker
from sayso.config.model import ModelSettings
from sayso.conversation.conversation import Conversation
from sayso.core import events as told
from sayso.core.tasks import beside
from sayso.ear.heard import Guess, SpeechStarted, Utterance
from sayso.mind.router import Unsure, UseTool
from tests.support.model_server import ModelServer
from tests.support.waiting import until

SAMPLES_PER_LETTER = 100


class Hum:
    joins_words = False

    def speak(self, phrase):
        yield np.full(SAMPLES_PER_LETTER * len(phrase.text), 0.5, np.float32)


class User:
    def __init__(self, mind, shared, server, events, queue):
        self.mind, self.shared, self.server = mind, shared, server
        self.speaker, self.playing = Speaker(), True
        self.speaker.connected = True
        self.conversation = Conversation(mind, Hum(), self.speaker, "en", events)
        self._queue, self._events = queue, []

    def told(self, kind):
        while not self._queue.empty():
            self._events.append(self._queue.get_nowait())
        return [event for event in self._events if isinstance(event, kind)]

    @property
    def replies(self):
        return [reply.text for reply in self.told(told.Reply)]

    @property
    def stored(self):
        return [stored.turn.text for stored in self.shared.memory.archive.where("1 ORDER BY id")]

    def routes(self, text, tool, arguments=None):
        """For a test's own tools, of which the router knows nothing. Other sentences go to the real one."""
        self._decides(text, UseTool(tool, arguments, "en"))

    def is_unsure(self, text, *tools):
        self._decides(text, Unsure(tools, "en"))

    async def has_small_model(self):
        chat = (await self.mind._runner._work.worker()).chat
        chat.traits = replace(chat.traits, small=True)

    def _decides(self, text, decision):
        router, route = self.mind._router, self.mind._router.route
        router.route = lambda said, *more: decision if said == text else route(said, *more)

    def guess(self, text):
        self.conversation.hear(SpeechStarted(time.monotonic()))
        self.conversation.hear(Guess(text, "en", firm=True))

    def say(self, text, began=None):
        began = began or time.monotonic()
        self.conversation.hear(SpeechStarted(began))
        self.conversation.hear(Utterance(told.UtteranceReady(text, "en", "vad", "", "", 0), began, time.monotonic()))

    async def ask(self, text, began=None):
        """Says it, and returns all that is said until Sayso has nothing more to do."""
        before = len(self.replies)
        self.say(text, began)
        await self.settle()
        return " ".join(self.replies[before:])

    async def hears(self, words):
        await until(lambda: any(words in reply for reply in self.replies))

    async def hears_part(self, letters):
        """Plays only the start of the reply. Set `playing` to False first."""
        for _ in range(letters):
            await until(lambda: self.speaker.next_block(SAMPLES_PER_LETTER).any())

    async def silence(self):
        await until(lambda: self.conversation.shown_state() == "idle")

    async def settle(self):
        await until(lambda: self.conversation.settled)

    async def play(self):
        while True:
            if self.playing:
                self.speaker.next_block(400 * SAMPLES_PER_LETTER)
            await asyncio.sleep(0.002)


@asynccontextmanager
async def talking_to(mind, events, shared=None, server=None):
    with events.watch() as queue:
        user = User(mind, shared, server, events, queue)
        async with beside(user.play(), user.conversation.announce()):
            yield user
            user.conversation.stop()


@asynccontextmanager
async def conversing(*script, **model):
    events = told.Events()
    with ModelServer(*script) as server:
        settings = config.load().model_copy(
            update={"model": ModelSettings(base_url=server.url, name="scripted", **model)}
        )
        async with (
            open_shared(settings, events.notify) as shared,
            open_mind(settings, events.notify, shared) as mind,
            talking_to(mind, events, shared, server) as user,
        ):
            yield user
