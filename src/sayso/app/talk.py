"""Builds a conversation: microphone to ear to mind to mouth to speaker."""

import asyncio
import gc
import sys
from collections.abc import AsyncIterator, Mapping
from contextlib import AbstractAsyncContextManager, AsyncExitStack, asynccontextmanager
from pathlib import Path
from typing import Any

from sayso.app import models
from sayso.app.desktop import Desktop
from sayso.audio.sound import DeviceSound, FileSound, Sound
from sayso.config import Settings
from sayso.conversation.conversation import Conversation
from sayso.core import folders
from sayso.core.errors import BadUsage
from sayso.core.events import Events, Held
from sayso.core.language import language
from sayso.core.tasks import beside
from sayso.desktop.keys import KeyEvent
from sayso.ear.ear import Ear
from sayso.ear.gate import Gate
from sayso.ear.holds import Hold
from sayso.mind.turn import Mind
from sayso.mouth.speech import Speech

# The audio threads need the interpreter every 10 ms, and by default wait up to 5 ms for it each time.
SWITCH_INTERVAL_S = 0.001
# Long enough for the last word in a file to be noticed.
SETTLE_S = 0.1


class Talk:
    """A running conversation, as its faces see and steer it."""

    def __init__(self, settings: Settings, events: Events, sound: Sound, conversation: Conversation, ear: Ear) -> None:
        self.events, self.sound, self.conversation = events, sound, conversation
        self.gate = Gate(ear, settings.ear.listen, sound.listen, events.notify)
        self.desktop = Desktop(
            settings.desktop, on_holds=self._hold, on_key=self.key, on_notice=events.notify, answer=self._answer
        )

    def key(self, event: KeyEvent) -> None:
        match event:
            case KeyEvent.UP | KeyEvent.TAP if self.gate.pressed:
                self.gate.release()
            case KeyEvent.DOWN | KeyEvent.ADD | KeyEvent.TAP:
                if self.gate.press(continues=event is KeyEvent.ADD, ends_on_silence=event is KeyEvent.TAP):
                    self.conversation.give_way()
            case KeyEvent.CANCEL:
                self.gate.cancel()
                self.conversation.stop()

    def toggle(self) -> None:
        """For a key whose release cannot be seen."""
        self.key(KeyEvent.UP if self.gate.pressed else KeyEvent.DOWN)

    async def settle(self) -> None:
        """Returns once all that has been said has been answered."""
        while True:
            await asyncio.sleep(SETTLE_S)
            if self.conversation.settled and not self.gate.ear.busy:
                return

    def _hold(self, holds: tuple[Hold, ...]) -> None:
        self.gate.hold(holds)
        self.conversation.keep_quiet(any(hold.kind in ("call", "meeting") for hold in holds))
        self.events.publish(Held([str(hold) for hold in holds]))

    async def _answer(self, request: dict[str, Any]) -> Mapping[str, object]:
        match request:
            case {"do": "status"}:
                return {"state": self.conversation.shown_state(), "listen": self.gate.mode}
        raise BadUsage(f"The running Sayso does not know the request {request.get('do')!r}.")


@asynccontextmanager
async def open_talk(
    settings: Settings, events: Events, opening: AbstractAsyncContextManager[Mind], files: tuple[Path, Path] | None
) -> AsyncIterator[Talk]:
    """With `files`, they take the place of the microphone and the speaker."""
    loop = asyncio.get_running_loop()
    sound = FileSound(*files) if files else DeviceSound(settings.audio, events.notify)
    async with AsyncExitStack() as stack:
        loading = asyncio.gather(
            asyncio.to_thread(models.recogniser, settings),
            asyncio.to_thread(models.voice, settings),
            asyncio.to_thread(models.turns, settings, lambda text: loop.call_soon_threadsafe(events.notify, text)),
        )
        stack.callback(loading.cancel)
        mind = await stack.enter_async_context(opening)
        recogniser, voice, turns = await loading
        sys.setswitchinterval(SWITCH_INTERVAL_S)
        gc.freeze()  # or a full collection, over all that was imported, would stall the sound

        conversation = Conversation(
            mind, lambda code: Speech(voice, language(code), sound.speaker), settings.language, events
        )
        conversation.speak(settings.mouth.speak)
        recordings = folders.home() / "recordings" if settings.ear.keep_audio else None
        ear = Ear(recogniser, turns, events, conversation.hear, recordings)
        ear.answer_is_ready = conversation.answer_is_ready
        talk = Talk(settings, events, sound, conversation, ear)
        if not files:
            await stack.enter_async_context(talk.desktop.running())
        async with beside(sound.run(talk.gate), conversation.announce()):
            await sound.ready()
            yield talk
            conversation.stop()
