"""Background work that lasts as long as a block does, and cancellations that cannot be lost."""

import asyncio
from collections.abc import AsyncIterator, Coroutine, Sequence
from contextlib import asynccontextmanager, suppress
from typing import Any

# Longer than any task needs to clean up.
INSIST_S = 3


@asynccontextmanager
async def beside(*work: Coroutine[Any, Any, object]) -> AsyncIterator[None]:
    """The work is cancelled when the block ends. If it fails first, the block ends with its error."""
    try:
        async with asyncio.TaskGroup() as group:
            tasks = [group.create_task(each) for each in work]
            try:
                yield
                for task in tasks:
                    task.cancel()
            finally:  # After an error, the group does the cancelling.
                _insist_later(tasks)
    except BaseExceptionGroup as failures:
        raise failures.exceptions[0] from failures.exceptions[0].__cause__


def cancel(*tasks: asyncio.Task[Any]) -> None:
    """Again and again if need be: a cancellation is lost when a library swallows it, or an error takes its place."""
    _insist_later([task for task in tasks if task.cancel()])


async def end(*tasks: asyncio.Task[Any]) -> None:
    """Cancels them and waits. How they end no longer matters."""
    cancel(*tasks)
    await asyncio.gather(*tasks, return_exceptions=True)


async def set_within(event: asyncio.Event, seconds: float | None) -> bool:
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await event.wait()
    return event.is_set()


def _insist_later(tasks: Sequence[asyncio.Task[Any]]) -> None:
    if tasks:
        tasks[0].get_loop().call_later(INSIST_S, cancel, *tasks)
