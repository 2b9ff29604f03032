"""Several requests in one breath."""

import pytest

from sayso.app.router import router
from sayso.config import Settings
from sayso.core.language import language
from sayso.mind.router.compound import requests_in
from tests.support.conversing import conversing
from tests.support.guarded import files_in, fill, root  # noqa: F401
from tests.support.open_meteo import open_meteo  # noqa: F401

say = language("en").say
TIMER_SET = "Okay, timer set for 5 minutes."


@pytest.fixture(scope="module")
def requests():
    routing = router(Settings(language="en"))
    return lambda text: requests_in(text, "en", routing)


@pytest.mark.parametrize(
    ("text", "tools"),
    {
        "What time is it and set a timer for 1 hour and 5 minutes.": ["get_time", "timer"],
        "Set a timer for 5 minutes and an alarm for 7, then tell me a joke": ["timer", "timer", None],
        "Cancel the timer. Set an alarm for 7.": ["timer", "timer"],
        "Remind me to call Ana at 5 and what time is it?": ["timer", "get_time"],
        "Remember that I like tea and set a timer for five minutes.": ["remember", "timer"],
        "Поставь таймер на пять минут и какая погода?": ["timer", "weather"],
        "定一个五分钟的计时器，明天天气怎么样？": ["timer", "weather"],
    }.items(),
)
def test_requests_are_parted(requests, text, tools):
    assert [asked.tool for asked in requests(text)] == tools


@pytest.mark.parametrize(
    "text",
    [
        "Set an hour and a half timer", "Set an alarm and set it for 7.", "Look up owls and how they hunt",
        "Remind me at 5 to call Ana and check the weather", "Set a timer for ten minutes and remind me to call Ana",
        "Have Claude fix the test and delete b.jpg", "How do I open the clock and set a timer for 5 minutes?",
        "Look at my screen and tell me what time it is there", "What's the weather in Bergen and will it rain?",
        "Set a timer for five minutes. Set a timer for five minutes.", "明天，北京天气怎么样", "十分钟后，提醒我关火",
    ],
)  # fmt: skip
def test_one_request_stays_whole(requests, text):
    assert len(requests(text)) == 1


def test_a_lookup_keeps_the_place(requests):
    assert requests("What's the weather in Tokyo and what time is it there?")[1].params == {"place": "tokyo"}


async def test_both_are_done_in_order(open_meteo):  # noqa: F811
    async with conversing() as user:
        await user.ask("Set a timer for five minutes and what's the weather in Bergen?")
        assert user.replies[0] == TIMER_SET
        assert "Bergen" in user.replies[1]
        assert user.server.requests == []


async def test_a_guess_does_neither():
    async with conversing("A joke.") as user:
        user.guess("Set a timer for nine minutes and tell me a joke.")
        assert await user.ask("Set a timer for five minutes and tell me a joke.") == f"{TIMER_SET} A joke."
        assert len(user.shared.guard.audit.runs(5)) == 1


async def test_the_second_waits_for_the_first_to_be_approved(root):  # noqa: F811
    fill(root, ["a.pdf"])
    async with conversing() as user:
        assert (await user.ask("Tidy my downloads and set a timer for five minutes.")).endswith(say("ask_yes"))
        assert await user.ask("No.") == f"{say('left_as_is')} {TIMER_SET}"


async def test_the_second_still_needs_its_approval(root):  # noqa: F811
    fill(root, ["a.pdf"])
    async with conversing() as user:
        assert (await user.ask("Set a timer for five minutes and tidy my downloads.")).endswith(say("ask_yes"))
        assert list(files_in(root)) == ["a.pdf"]
        await user.ask("Yes.")
        assert list(files_in(root)) == ["Documents/a.pdf"]


async def test_what_is_left_undone_is_named():
    async with conversing() as user:
        answer = await user.ask("Set a timer for five minutes and go into private mode.")
        assert answer == f"{TIMER_SET} {say('ask_alone', words='go into private mode')}"


def test_one_typed_turn_gives_both_answers(sayso):
    (line,) = sayso("ask", "--json", "set a timer for five minutes and what time is it").lines
    assert line["text"].startswith(f"{TIMER_SET}\nIt's")
    assert line["tools"] == ["timer", "get_time"]
