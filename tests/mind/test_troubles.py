"""Whatever fails under a conversation, the user is told, and the next turn works."""

import sys
from contextlib import contextmanager

import pytest

from sayso.core.language import language
from sayso.store import database
from sayso.store.timers import Timers
from tests.support.conversing import conversing
from tests.support.goals import call
from tests.support.model_server import Reply
from tests.support.waiting import until

say = language("en").say


@contextmanager
def no_room_to_write():
    import resource

    usual = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (0, usual[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, usual)


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        (Reply("It is", end="drop"), "model_cut_off"),
        (Reply("It is", end="hang"), "model_slow"),
        (Reply("Gone", status=502), "model_down"),
    ],
)
async def test_the_model_fails_in_chat_and_after_a_tool(fault, message):
    async with conversing(fault, call("get_time"), fault, "A joke.", timeout_s=1) as user:
        user.is_unsure("Is it late?", "get_time")
        for text in ("Tell me a joke.", "Is it late?"):
            assert (await user.ask(text)).endswith(say(message))
        assert await user.ask("Tell me a joke.") == "A joke."
        assert say(message) not in str(user.server.requests[1].messages)


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on file sizes")
async def test_on_a_full_disk_it_chats_rings_once_and_says_why_a_tool_fails():
    async with conversing("A joke.") as user:
        await user.ask("Set a timer for one second.")
        with no_room_to_write():
            await user.hears("Time's up")
            await user.settle()
            chat, timer = await user.ask("Tell me a joke."), await user.ask("Set a timer for an hour.")
        assert chat == "A joke."
        assert "disk" in timer and "set for" not in timer
        await until(lambda: not Timers(database.connect()).all())
        assert await user.ask("Set a timer for an hour.") == "Okay, timer set for 1 hour."
        assert sum("Time's up" in reply for reply in user.replies) == 1
