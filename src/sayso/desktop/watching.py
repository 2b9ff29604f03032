"""The one interface to everything that Sayso watches, and the one piece of code that keeps it running.

A watcher is a coroutine function that runs until it fails. It reports the whole of what it sees,
once it is connected and on every change. How it fails says what happens next:

    Absent          this machine has no such thing: nothing is said, and it is not tried again
    SaysoError      only the user can fix it: the message is shown, and it is not tried again
    anything else   the connection is lost: said once if it had been working, and tried again
"""

import asyncio
import contextlib
import logging
import sys
import threading
import time
from collections.abc import Awaitable, Callable, Generator
from typing import Generic, TypeAlias, TypeVar

from sayso.core.errors import SaysoError

T = TypeVar("T")
Report: TypeAlias = Callable[[T], None]
Watcher: TypeAlias = Callable[[Report[T]], Awaitable[None]]
Looks: TypeAlias = Generator[T, None, None]

FIRST_RETRY_S = 0.1
LAST_RETRY_S = 2.0


class Absent(Exception):
    pass


class Watch(Generic[T]):
    """A supervised watcher. When it fails, `nothing` is reported in its name, so its holds go with it."""

    def __init__(self, what: str, watcher: Watcher[T], report: Report[T], nothing: T) -> None:
        self.working = False
        self.tried = asyncio.Event()
        self._what = what
        self._watcher = watcher
        self._report = report
        self._nothing = nothing

    async def run(self, on_notice: Callable[[str], None]) -> None:
        said, delay = False, FIRST_RETRY_S
        while True:
            started = time.monotonic()
            try:
                await self._watcher(self._saw)
            except SaysoError as error:
                on_notice(str(error))
                return
            except Exception as error:
                logging.getLogger(__name__).debug("Watching %s failed", self._what, exc_info=True)
                if isinstance(error, Absent) and not (self.working or said):
                    return
                # A watcher that keeps failing just after it connects is one outage, not many.
                if self.working and (not said or time.monotonic() - started > LAST_RETRY_S):
                    on_notice(f"Lost track of {self._what}. Reconnecting.")
                    said, delay = True, FIRST_RETRY_S
            finally:
                self.working = False
                self.tried.set()
                # Not on the way out, when dropping a hold would open the microphone.
                if not isinstance(sys.exception(), asyncio.CancelledError):
                    self._report(self._nothing)
            await asyncio.sleep(delay)
            delay = min(2 * delay, LAST_RETRY_S)

    def _saw(self, state: T) -> None:
        self.working = True
        self._report(state)
        self.tried.set()


def in_thread(looks: Callable[[], Looks[T]]) -> Watcher[T]:
    """A watcher made from a blocking generator, which must yield every second or so in order to be stopped."""

    async def watch(report: Report[T]) -> None:
        loop = asyncio.get_running_loop()
        changes: asyncio.Queue[T | Exception] = asyncio.Queue()
        stopped = threading.Event()

        def send(change: T | Exception) -> None:
            with contextlib.suppress(RuntimeError):  # The event loop has closed.
                loop.call_soon_threadsafe(changes.put_nowait, change)

        def look() -> None:
            last = None
            try:
                with contextlib.closing(looks()) as states:
                    for state in states:
                        if stopped.is_set():
                            return
                        if state != last:
                            send(last := state)
            except Exception as error:
                send(error)

        threading.Thread(target=look, name="watcher", daemon=True).start()
        try:
            while not isinstance(change := await changes.get(), Exception):
                report(change)
            raise change
        finally:
            stopped.set()

    return watch
