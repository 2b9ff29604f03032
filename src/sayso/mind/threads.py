"""Running a tool beside the event loop."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

T = TypeVar("T")

# How long a cancelled tool gets to end before it is left behind.
GRACE_S = 2


async def in_own_thread(work: Callable[[], T], cancel: threading.Event | None = None) -> T:
    """There, a tool that hangs holds up neither the voice's threads nor the exit. Cancelling sets `cancel`."""
    done = Future[T]()

    def run() -> None:
        try:
            done.set_result(work())
        except Exception as error:
            done.set_exception(error)

    threading.Thread(target=run, name="tool", daemon=True).start()
    working = asyncio.wrap_future(done)
    try:
        return await asyncio.shield(working)
    except asyncio.CancelledError:
        if cancel:
            cancel.set()
        await asyncio.wait([working], timeout=GRACE_S)
        raise
