"""Words that go on from the turn before."""

import pytest

from sayso.core.language import language
from sayso.mind import follow_on
from sayso.store import database
from sayso.store.timers import Timers
from tests.support.conversing import conversing
from tests.support.open_meteo import open_meteo  # noqa: F401
from tests.support.waiting import until


def lengths():
    return [timer.length for timer in Timers(database.connect()).all()]


async def test_an_afterthought_replaces_the_timer_even_before_it_was_heard():
    async with conversing() as user:
        await user.ask("Set a timer for 3 hours.")
        user.playing = False
        user.say("Set a timer for 3 hours")
        await until(lambda: len(user.replies) == 2)
        user.playing = True
        assert await user.ask("and 10 minutes.") == "Okay, timer set for 3 hours 10 minutes."
        assert lengths() == [10800, 11400]


@pytest.mark.parametrize("text", ["And a timer for 10 minutes.", "Thanks.", "How long is left?"])
async def test_a_sentence_of_its_own_leaves_the_timer(text):
    async with conversing() as user:
        await user.ask("Set a timer for 3 hours.")
        await user.ask(text)
        assert 10800 in lengths()


@pytest.mark.parametrize("text", ["Thanks.", "Remember that I like tea.", "And what time is it?"])
async def test_a_reminder_takes_no_other_request_into_its_label(text):
    async with conversing() as user:
        await user.ask("Remind me in an hour to call Ana.")
        await user.ask(text)
        assert [timer.label for timer in Timers(database.connect()).all()] == ["call ana"]


@pytest.mark.parametrize(
    ("code", "request_", "when"),
    [
        ("en", "Remind me to call Tom.", "In ten minutes."),
        ("ru", "Напомни позвонить маме.", "Через десять минут."),
        ("zh", "提醒我买牛奶。", "十分钟后。"),
    ],
)
async def test_a_reminder_with_no_time_asks_for_one(code, request_, when):
    async with conversing() as user:
        assert await user.ask(request_) == language(code).say("remind_when")
        await user.ask(when)
        assert lengths() == [600]


async def test_later_words_complete_only_a_request_that_lacked_them(monkeypatch):
    monkeypatch.setattr(follow_on, "AFTERTHOUGHT_S", 0)
    async with conversing() as user:
        assert "I need a time" in await user.ask("Set an alarm.")
        assert "alarm set for 7 AM" in await user.ask("7 a.m.")
        await user.ask("Set a timer for 3 hours.")
        await user.ask("10 minutes.")
        assert 10800 in lengths()


async def test_a_lookup_is_varied_by_day_or_place(open_meteo):  # noqa: F811
    async with conversing("Chat.") as user:
        await user.ask("Will it rain in Bergen?")
        assert "Expect rain tomorrow" in await user.ask("And tomorrow?")
        assert "tomorrow, in Portland" in await user.ask("And in Portland?")
        assert "Portland time" in await user.ask("What time is it there?")
        assert "Tokyo time" in await user.ask("What about Tokyo?")
        assert await user.ask("What about you?") == "Chat."
