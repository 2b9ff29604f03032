import asyncio
from contextlib import suppress

import pytest

from sayso.core import tasks
from sayso.core.tasks import beside, end


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(tasks, "INSIST_S", 0.01)


async def stubborn():
    for _ in range(3):
        with suppress(asyncio.CancelledError):
            await asyncio.Event().wait()


async def fail():
    raise LookupError


async def test_work_that_swallows_its_cancellation_ends_however_its_block_does(impatient):
    async with beside(stubborn()):
        await asyncio.sleep(0)
    with pytest.raises(LookupError):
        async with beside(stubborn(), fail()):
            await asyncio.Event().wait()
    with pytest.raises(TimeoutError):
        async with asyncio.timeout(0.01), beside(stubborn()):
            await asyncio.Event().wait()


async def test_ending_waits_for_each_task_and_raises_nothing(impatient):
    both = asyncio.create_task(stubborn()), asyncio.create_task(fail())
    await asyncio.sleep(0)
    await end(*both)
    assert asyncio.all_tasks() == {asyncio.current_task()}


async def test_work_is_left_to_clean_up_when_its_neighbour_fails():
    cleaned = []

    async def tidy():
        try:
            await asyncio.Event().wait()
        finally:
            for step in range(10):
                cleaned.append(await asyncio.sleep(0, step))

    with pytest.raises(LookupError):
        async with beside(tidy(), fail()):
            await asyncio.Event().wait()
    assert len(cleaned) == 10
