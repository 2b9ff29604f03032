import asyncio

from sayso.cli.transcript import Transcript
from sayso.core import events as told
from sayso.core.tasks import beside


async def unfinished_after(*events):
    transcript, queue = Transcript(as_json=False), asyncio.Queue()
    async with beside(transcript.follow(queue)):
        await asyncio.sleep(0)
        for event in events:
            queue.put_nowait(event)
    return transcript.unfinished


async def test_a_sound_over_the_reply_has_its_own_line_until_the_reply_goes_on():
    overlap = told.ReplyText("It is"), told.Partial("Mm-hm"), told.ReplyText(" deep")
    assert await unfinished_after(*overlap) == ["sayso: It is deep", "you: Mm-hm"]
    assert await unfinished_after(*overlap, told.State("speaking")) == ["sayso: It is deep"]


async def test_a_reply_that_failed_leaves_nothing_behind():
    assert await unfinished_after(told.ReplyText("It"), told.State("idle"), told.ReplyText("Hi")) == ["sayso: Hi"]
