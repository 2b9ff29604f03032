"""Work that nobody asked for, and that gives way to anything that matters more."""

import asyncio
from collections.abc import Callable, Coroutine
from typing import Any, TypeVar

from sayso.core.tasks import end

T = TypeVar("T")
POLL_S = 0.02


async def unless(in_the_way: Callable[[], bool], work: Coroutine[Any, Any, T]) -> T | None:
    """The work's result, or None if something got in the way first."""
    task = asyncio.create_task(work)
    try:
        while not in_the_way():
            if task.done():
                return task.result()
            await asyncio.wait([task], timeout=POLL_S)
        return None
    finally:
        await end(task)
