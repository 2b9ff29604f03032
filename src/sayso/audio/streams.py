"""Keeping a device open for as long as it is wanted, through unplugging and restarts of the sound server."""

import asyncio
import contextlib
from collections.abc import Callable
from typing import Any

from sayso.audio.devices import DEFAULT_DEVICE, Device, Kind, NoDevice, choose
from sayso.core.tasks import set_within

RETRY_S = 2
# A stream whose server has died reports no error. It only falls silent.
STALLED_S = 1


class Stream:
    def __init__(
        self,
        kind: Kind,
        name: str | None,
        start: Callable[[Device], Any],
        on_trouble: Callable[[str], None],
        on_lost: Callable[[], None] = lambda: None,
    ) -> None:
        self.kind, self.name = kind, name
        self.number = DEFAULT_DEVICE
        self.tried = asyncio.Event()
        self.trouble: str | None = None
        self.alive = False
        """Set by the stream's callback, and cleared by the watchdog."""
        self._start, self._on_trouble, self._on_lost = start, on_trouble, on_lost
        self._wanted = self._reported = False
        self._changed = asyncio.Event()

    def want(self, wanted: bool) -> None:
        if wanted != self._wanted:
            self._wanted = wanted
            if wanted:
                self._reported = False  # Each new key press deserves to hear why it does nothing.
            self._changed.set()

    async def run(self) -> None:
        while True:
            if not self._wanted:
                await self._wait(None)
                continue
            try:
                await self._hold_open()
            except NoDevice as error:
                self._report(str(error))
                self._on_lost()
                await self._wait(RETRY_S)

    async def _hold_open(self) -> None:
        opening = asyncio.create_task(asyncio.to_thread(self._open))
        try:
            await asyncio.shield(opening)  # Its thread goes on regardless, and what that opens must be closed.
            self.tried.set()
            if self.trouble:
                self.trouble, self._reported = None, False
                self._on_trouble(f"The {self.kind} is back.")
            while self._wanted:
                self.alive = False
                if not await self._wait(STALLED_S) and not self.alive:
                    self._report(f"Lost the {self.kind}: it was unplugged, or the sound server stopped. Retrying.")
                    self._on_lost()
                    return
        finally:
            with contextlib.suppress(NoDevice):
                await asyncio.to_thread((await opening).close)

    def _open(self) -> Any:
        device = choose(self.kind, self.name)
        self.number = device.number
        return self._start(device)

    def _report(self, trouble: str) -> None:
        if not self._reported:
            self._on_trouble(trouble)
        self.trouble, self._reported = trouble, True
        self.tried.set()

    async def _wait(self, seconds: float | None) -> bool:
        """Whether the wait was ended by a change in what is wanted."""
        changed = await set_within(self._changed, seconds)
        self._changed.clear()
        return changed
