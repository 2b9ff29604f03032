"""Waiting for something to become so. The limit is only for a test that fails, so it suits the slowest machine."""

import asyncio
import time

PATIENCE_S = 60


def wait_until(condition, seconds=PATIENCE_S):
    """Returns what the condition gave."""
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, f"still not so after {seconds} s"
        time.sleep(0.02)
    return found


async def until(condition):
    async with asyncio.timeout(PATIENCE_S):
        while not condition():
            await asyncio.sleep(0.002)


async def a_while(seconds):
    """For when there is nothing to wait for. In small steps, so that a stall of the machine cannot use it up."""
    for _ in range(round(seconds / 0.005)):
        await asyncio.sleep(0.005)
