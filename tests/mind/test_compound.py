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
        "Remind me at 5 to call Ana and tell me a joke": ["timer", None],
        "Remember that I like tea and who wrote Hamlet?": ["remember", None],
        "Set a timer for 5 minutes, sing me a song and what time is it?": ["timer", "get_time", None],
        "How do I boil an egg? Set a timer for 7 minutes.": ["timer", None],
    }.items(),
)
def test_requests_are_parted(requests, text, tools):
    assert [asked.tool for asked in requests(text)] == tools


@pytest.mark.parametrize(
    ("command", "joint", "talk"),
    [
        *(
            ("set a timer for five minutes", joint, talk)
            for joint in (" and ", ", ", ". ", " and then ")
            for talk in (
                "explain how owls hunt",
                "invent a riddle",
                "what is the capital of Peru",
                "could you play jazz",
            )
        ),
        *(
            ("定一个五分钟的计时器", joint, talk)
            for joint in ("，", "，然后", "。")
            for talk in ("写一首诗", "谁写了红楼梦")
        ),
        *(
            ("поставь таймер на пять минут", joint, talk)
            for joint in (" и ", ", а потом ", ". ")
            for talk in ("придумай загадку", "кто написал Гамлета")
        ),
    ],
)
def test_talk_is_parted_from_a_command_on_either_side(requests, command, joint, talk):
    for text in (command + joint + talk, talk + joint + command):
        assert [(asked.text, asked.tool) for asked in requests(text)] == [(command, "timer"), (talk, None)]


@pytest.mark.parametrize(
    "text",
    [
        "I'm making pasta. Set a timer for ten minutes.", "Good morning, what's the weather?", "你好，现在几点？",
        "Tell me a joke and tell me a story", "If it rains, then set an alarm for 7",
        "Start a timer, give me five minutes",
        'Spell "go home and set a timer"', "What's the difference between the climate and the weather?",
        "What's the capital of Japan and what time is it there?", "Set a timer for 8 minutes for mac and cheese",
        "Set a timer for 5 minutes and let me know", "Set a timer for ten minutes, will you?", "Скажи, который час",
        "Remember that Ana is my sister and is allergic to nuts", "Запомни, что Аня моя сестра и что она любит чай",
        "Explain what happens when you go to settings and delete a.txt",
        "Tell me about Rome and what the weather is like",
        "Never mind, cancel that", "The next time it rains, remind me to close the windows",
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


async def test_the_model_is_asked_only_for_its_own_part():
    async with conversing("A joke.") as user:
        assert await user.ask("Tell me a joke and set a timer for five minutes.") == f"{TIMER_SET} A joke."
        assert [request.messages[-1]["content"] for request in user.server.requests] == ["Tell me a joke"]


async def test_a_later_part_is_answered_by_a_model_that_leaves_its_tools_unused():
    async with conversing("Sheep are woolly.") as user:
        user.is_unsure("are there sheep about?", "weather")
        answer = await user.ask("Set a timer for five minutes and are there sheep about?")
        assert answer == f"{TIMER_SET} Sheep are woolly."


@pytest.mark.parametrize(
    "text", ["Go into private mode and tell me a joke.", "Tell me a joke and go into private mode."]
)
async def test_private_mode_begins_before_the_talk(text):
    async with conversing("A joke.") as user:
        assert await user.ask(text) == f"{say('private_on')}\nA joke."
        assert user.shared.memory.private and user.stored == []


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
