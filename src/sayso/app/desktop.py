"""Connects calls, the screen lock, mute, the global keys and the control channel to one set of holds."""

import asyncio
import contextlib
import functools
import os
from collections.abc import AsyncIterator, Callable, Mapping
from typing import Any

from sayso.config import load
from sayso.config.desktop import DesktopSettings
from sayso.core.tasks import beside
from sayso.desktop import mute, system
from sayso.desktop.control_server import Answer, serving
from sayso.desktop.keys import Binding, Held, KeyEvent, key_events
from sayso.desktop.recorders import RecordingCalls
from sayso.desktop.watching import Watch
from sayso.ear.holds import Hold, Holds

# Only a service that hangs takes this long, even on a busy machine.
FIRST_LOOK_S = 5


class HoldSources:
    """Calls, the screen lock and mute. Every callback runs on the event loop."""

    def __init__(self, settings: DesktopSettings, on_holds: Callable[[tuple[Hold, ...]], None]) -> None:
        self.holds = Holds(on_holds)
        self._recording = RecordingCalls(settings.ignore, functools.partial(self.holds.replace, "recording"))
        ringing = functools.partial(self.holds.replace, "ringing")
        self._watches: dict[str, Watch[Any]] = {
            "microphone": Watch("who is using the microphone", system.recorders(), self._recording.saw, []),
            "notifications": Watch("call notifications", system.call_notifications(settings.call_phrases), ringing, {}),
        }
        if not settings.listen_when_locked:
            self._watches["lock"] = Watch("the screen lock", system.lock(), self._saw_lock, False)

    @contextlib.asynccontextmanager
    async def watching(self, on_notice: Callable[[str], None] = lambda _: None) -> AsyncIterator[None]:
        """On entry the holds are known, so the microphone need not open even for a moment in a call."""
        self.hold_mute(mute.is_muted())
        async with beside(*(watch.run(on_notice) for watch in self._watches.values())):
            try:
                with contextlib.suppress(TimeoutError):
                    async with asyncio.timeout(FIRST_LOOK_S):
                        # Not the key, which holds nothing and may be waiting on the desktop's dialog.
                        for name in self._watches.keys() - {"key"}:
                            await self._watches[name].tried.wait()
                yield
            finally:
                self._recording.stop()

    def hold_mute(self, muted: bool) -> None:
        self.holds.replace("mute", {"mute": "mute"} if muted else {})

    def _saw_lock(self, locked: bool) -> None:
        self.holds.replace("lock", {"lock": "the screen lock"} if locked else {})


class Desktop(HoldSources):
    """That of the running Sayso. `answer` gets the control requests that are not about the desktop."""

    def __init__(
        self,
        settings: DesktopSettings,
        *,
        on_holds: Callable[[tuple[Hold, ...]], None],
        on_key: Callable[[KeyEvent], None],
        on_notice: Callable[[str], None],
        answer: Answer,
    ) -> None:
        super().__init__(settings, on_holds)
        self._on_key, self._on_notice, self._answer_other = on_key, on_notice, answer
        chords = {
            KeyEvent.DOWN: settings.speak_key,
            KeyEvent.ADD: settings.add_key,
            KeyEvent.CANCEL: settings.cancel_key,
        }
        if bindings := [Binding(event, chord) for event, chord in chords.items() if chord]:
            self._watches["key"] = Watch("the global key", system.keys(bindings), key_events(on_key), Held())

    @contextlib.asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        """As the one Sayso of this home, which the others ask."""
        async with serving(self._answer), self.watching(self._on_notice):
            yield

    def mute(self, muted: bool) -> None:
        self.hold_mute(muted)
        mute.store(muted)

    def status(self) -> dict[str, object]:
        return {
            "running": True,
            "pid": os.getpid(),
            "muted": self.holds.has("mute"),
            "holds": [{"key": hold.key, "cause": hold.cause, "text": str(hold)} for hold in self.holds.current],
            "recording": sorted({caller.name for caller in self._recording.callers}),
            "watching": {name: watch.working for name, watch in self._watches.items()},
        }

    async def _answer(self, request: dict[str, Any]) -> Mapping[str, object]:
        match request:
            case {"do": "status"}:
                return {**await self._answer_other(request), **self.status()}
            case {"do": "mute" | "unmute" as verb}:
                self.mute(verb == "mute")
            case {"do": "press", "key": key} if key in list(KeyEvent):
                self._on_key(KeyEvent(key))
            case {"do": "reload"}:
                self._recording.ignore(load().desktop.ignore)
            case _:
                return await self._answer_other(request)
        return self.status()
