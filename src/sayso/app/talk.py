"""Builds a conversation: microphone to ear to mind to mouth to speaker."""

import asyncio
import sys
from collections.abc import AsyncIterator, Mapping
from contextlib import AbstractAsyncContextManager, AsyncExitStack, asynccontextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

from sayso.app import models
from sayso.app.desktop import Desktop
from sayso.app.requests import Requests
from sayso.app.say import SILENCING
from sayso.app.wake import wake_word
from sayso.audio.sound import DeviceSound, FileSound, Sound
from sayso.config import Settings
from sayso.conversation.conversation import Conversation
from sayso.core import folders, garbage
from sayso.core.clock import Samples
from sayso.core.events import Events, Held, Watching
from sayso.core.tasks import beside
from sayso.desktop.control_server import Answer
from sayso.desktop.keys import KeyEvent
from sayso.ear.ear import Ear
from sayso.ear.gate import Gate
from sayso.ear.holds import Hold
from sayso.ear.wake.attention import Attention
from sayso.ear.wake.takes import NoWakeWord
from sayso.engines.voices.deferred import Deferred
from sayso.mind.turn import Mind
from sayso.mouth import earcons

# The audio threads need the interpreter every 10 ms, and by default wait up to 5 ms for it each time.
SWITCH_INTERVAL_S = 0.001
# Long enough for the last word in a file to be noticed.
SETTLE_S = 0.1


class Talk:
    """A running conversation, as its faces see and steer it."""

    def __init__(
        self,
        settings: Settings,
        events: Events,
        sound: Sound,
        mind: Mind,
        conversation: Conversation,
        gate: Gate,
        answer: Answer,
    ) -> None:
        self.events, self.sound, self.mind, self.conversation, self.gate = events, sound, mind, conversation, gate
        self._answer, self._requests_open = answer, 0
        self._losses = 0
        self.desktop = Desktop(
            settings.desktop, on_holds=self._hold, on_key=self.key, on_notice=events.notify, answer=self._serve
        )

    @property
    def watching(self) -> bool:
        return self.events.latest(Watching) == Watching(on=True)

    @property
    def busy(self) -> bool:
        """Whether a turn is under way, here or for a command such as `sayso listen`."""
        return not self.conversation.settled or self.gate.pressed or self._requests_open > 0

    def hear(self, block: Samples, device_number: int) -> None:
        if self._losses and self.sound.speaker.connected:
            self._losses = 0
            self.conversation.mention("sound_back")
        self.gate.hear(block, device_number)

    def lose_microphone(self) -> None:
        self.gate.lose_microphone()
        self._losses += 1
        if self._losses == 2:  # after the first, it often opens again at once
            self.conversation.mention("microphone_lost")

    def key(self, event: KeyEvent) -> None:
        match event:
            case KeyEvent.UP | KeyEvent.TAP if self.gate.pressed:
                self.gate.release()
            case KeyEvent.DOWN | KeyEvent.ADD | KeyEvent.TAP:
                if self.gate.press(continues=event is KeyEvent.ADD, ends_on_silence=event is KeyEvent.TAP):
                    self.conversation.give_way()
            case KeyEvent.CANCEL:
                self.conversation.stop()  # first, or the half of a turn that it carries would be answered
                self.gate.ear.drop_ended_turns()
                self.gate.cancel()

    def toggle(self) -> None:
        """For a key whose release cannot be seen."""
        if self.gate.pressed and not self.gate.ear.busy:
            self.events.notify("No speech was heard.")
        self.key(KeyEvent.UP if self.gate.pressed else KeyEvent.DOWN)

    async def settle(self) -> None:
        """Returns once all that has been said has been answered."""
        while True:
            await asyncio.sleep(SETTLE_S)
            if self.conversation.settled and not self.gate.busy:
                return

    async def _serve(self, request: dict[str, Any]) -> Mapping[str, object]:
        if request.get("do") == "status":
            return {**await self._answer(request), "watching_screen": self.watching}
        self._requests_open += 1
        try:
            return await self._answer(request)
        finally:
            self._requests_open -= 1

    def _hold(self, holds: tuple[Hold, ...]) -> None:
        if holds:
            self.conversation.drop_remark()
        self.gate.hold(holds)
        self.conversation.keep_quiet(any(hold.kind in SILENCING for hold in holds))
        self.events.publish(Held([str(hold) for hold in holds]))


@asynccontextmanager
async def open_talk(
    settings: Settings,
    events: Events,
    opening: AbstractAsyncContextManager[Mind],
    files: tuple[Path, Path] | None,
    defer_voice: bool = False,
) -> AsyncIterator[Talk]:
    """With `files`, they take the place of the microphone and the speaker."""
    loop = asyncio.get_running_loop()

    def notify(text: str) -> None:
        loop.call_soon_threadsafe(events.notify, text)

    async def fail_early() -> None:
        await loading  # A model that cannot be loaded is reported without waiting for the mind.

    sound = FileSound(*files) if files else DeviceSound(settings.audio, events.notify)
    load_voice = partial(models.voice, settings, notify)
    async with AsyncExitStack() as stack:
        loading = asyncio.gather(
            asyncio.to_thread(models.recogniser, settings),
            asyncio.to_thread(lambda: Deferred(load_voice) if defer_voice else load_voice()),
            asyncio.to_thread(models.turns, settings, notify),
        )
        await stack.enter_async_context(beside(fail_early()))
        mind = await stack.enter_async_context(opening)
        recogniser, voice, turns = await loading
        sys.setswitchinterval(SWITCH_INTERVAL_S)
        garbage.pass_over_what_is_loaded()

        conversation = Conversation(mind, voice, sound.speaker, settings.language, events)
        conversation.speak(settings.mouth.speak)
        recordings = folders.home() / "recordings" if settings.ear.keep_audio else None
        ear = Ear(recogniser, turns, events, conversation.hear, conversation.readiness, recordings)
        cue = partial(earcons.chime, sound.speaker) if settings.wake.earcons else lambda _: None
        attention = Attention(ear, sound.speaker, conversation, events, cue, settings.wake.follow_up_s)
        with suppress(NoWakeWord):  # which the gate explains, once the word is needed
            attention.learn(await asyncio.to_thread(wake_word, settings, recogniser))
        gate = Gate(ear, attention, settings.ear.listen, sound.listen, events.notify)
        talk = Talk(settings, events, sound, mind, conversation, gate, lambda request: requests.answer(request))
        requests = Requests(settings, gate, conversation, mind, sound.speaker, talk.desktop.holds, recogniser, turns)
        if not files:
            await stack.enter_async_context(talk.desktop.running())
        async with beside(sound.run(talk), conversation.announce()):
            await sound.ready()
            yield talk
            conversation.stop()
