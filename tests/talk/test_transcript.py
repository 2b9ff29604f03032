import asyncio

from sayso.cli.transcript import Transcript
from sayso.core import events as told
from tests.support.conversing import conversing


async def unfinished_after(*events):
    transcript, source = Transcript(as_json=False), told.Events()
    async with transcript.following(source):
        await asyncio.sleep(0)
        for event in events:
            source.publish(event)
    return transcript.unfinished


async def test_a_sound_over_the_reply_has_its_own_line_until_the_reply_goes_on():
    overlap = told.ReplyText("It is"), told.Partial("Mm-hm"), told.ReplyText(" deep")
    assert await unfinished_after(*overlap) == ["sayso: It is deep", "you: Mm-hm"]
    assert await unfinished_after(*overlap, told.State("speaking")) == ["sayso: It is deep"]


async def test_a_reply_that_failed_leaves_nothing_behind():
    assert await unfinished_after(told.ReplyText("It"), told.State("idle"), told.ReplyText("Hi")) == ["sayso: Hi"]


async def test_a_typed_line_comes_after_the_reply_that_it_cuts():
    async with conversing("A long answer.", "Yes.") as user:
        user.playing = False
        user.conversation.type("Who wrote Hamlet?")
        await user.hears("long answer")
        user.conversation.type("Was he English?")
        assert [type(event) for event in user.told(told.Typed | told.Interrupted)][1:] == [told.Interrupted, told.Typed]
