"""Asynchronous work inside a tool."""

import asyncio
from collections.abc import Coroutine
from contextlib import closing
from typing import Any, TypeVar

from sayso.guard import Context
from sayso.guard.stopping import POLL_S

T = TypeVar("T")


def finish(work: Coroutine[Any, Any, T], context: Context) -> T:
    """Runs it until it ends or the tool is stopped. Unlike `asyncio.run`, this waits for no stuck name lookup."""
    with closing(asyncio.new_event_loop()) as loop:
        task = loop.create_task(work)
        try:
            while not task.done():
                context.check()
                loop.run_until_complete(asyncio.wait([task], timeout=POLL_S))
            return task.result()
        finally:
            task.cancel()
            loop.run_until_complete(asyncio.wait([task]))
            loop.run_until_complete(loop.shutdown_asyncgens())
