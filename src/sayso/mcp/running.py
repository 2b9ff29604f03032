"""Running the guard, which blocks, on threads: with progress sent to the client, and ended when the client cancels."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from sayso.guard import Caller, Outcome, Progress
from sayso.mcp.approval import Request

MAX_AT_ONCE = 32  # Further calls queue.


class Running:
    def __init__(self) -> None:
        self._threads = ThreadPoolExecutor(MAX_AT_ONCE, "tool")
        self._cancels: set[threading.Event] = set()

    async def run(self, work: Callable[[Caller], Outcome], request: Request, tainted: bool) -> Outcome:
        caller = Caller("mcp", tainted=tainted, progress=_reporter(request))
        self._cancels.add(caller.cancel)
        try:
            return await asyncio.wrap_future(self._threads.submit(work, caller))
        except asyncio.CancelledError:
            caller.cancel.set()
            raise
        finally:
            self._cancels.discard(caller.cancel)

    def close(self) -> None:
        """Returns once every tool has ended its children and written its journal."""
        for cancel in self._cancels:
            cancel.set()
        self._threads.shutdown(cancel_futures=True)


def _reporter(request: Request) -> Callable[[Progress], None]:
    """The protocol wants a figure that only grows, but a tool counts each of its stages from zero."""
    loop = asyncio.get_running_loop()
    earlier, last = 0.0, 0.0

    def report(progress: Progress) -> None:
        nonlocal earlier, last
        if progress.done < last:
            earlier, last = earlier + last, 0
        if progress.done > last and not loop.is_closed():
            last = progress.done
            total = None if progress.total is None else earlier + progress.total
            message = progress.message.encode(errors="replace").decode()
            asyncio.run_coroutine_threadsafe(request.session.report_progress(earlier + last, total, message), loop)

    return report
