import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import date, datetime, timedelta

import pytest

from sayso.core.language import language
from sayso.guard import Done, Failed
from sayso.mind.wording import word_outcome
from sayso.store import database
from sayso.store.timers import Timer, Timers, next_time, time_on
from sayso.tools.timer.wording import word_ring


@pytest.fixture
def timers():
    with closing(database.connect()) as connection:
        yield Timers(connection)


def test_a_timer_set_by_another_process_rings_once(sayso, timers):
    sayso("run", "timer", "--params", '{"seconds": 300, "label": "tea"}')
    assert timers.claim_due() == []

    def claim(_):
        with closing(database.connect()) as connection:
            return Timers(connection).claim_due(time.time() + 301)

    with ThreadPoolExecutor(4) as pool:
        (rung,) = [timer for claimed in pool.map(claim, range(4)) for timer in claimed]
    assert word_ring(rung, language("en")) == "Time's up: tea."


def test_one_that_came_due_while_sayso_was_off_says_so(timers):
    timers.save(Timer("timer", due=time.time() - 7200, length=60))
    assert word_ring(*timers.claim_due(), language("ru")) == "Пропущен таймер на одну минуту, два часа назад."


def test_a_paused_timer_keeps_its_time(call, timers):
    call("timer", seconds=600)
    call("timer", action="pause")
    assert timers.claim_due(time.time() + 9999) == []
    call("timer", action="extend", seconds=60)
    call("timer", action="shorten", seconds=30)
    assert call("timer", action="resume").result.facts["timers"][0]["left_s"] == pytest.approx(630, abs=5)
    assert len(timers.claim_due(time.time() + 631)) == 1


def test_of_several_only_the_one_named_is_cancelled(call, timers):
    call("timer", seconds=60, label="eggs")
    call("timer", seconds=120, label="rice")
    unclear = call("timer", action="cancel")
    assert isinstance(unclear, Failed) and "rice" in word_outcome(unclear, language("zh"))
    assert isinstance(call("timer", action="cancel", label="ribs"), Failed)
    assert isinstance(call("timer", action="cancel", label="Egg"), Done)
    assert [timer.label for timer in timers.all()] == ["rice"]


def test_cancelling_every_timer_leaves_the_alarms(call, timers):
    for params in ({"seconds": 60}, {"seconds": 90}, {"at": "19:00"}):
        call("timer", **params)
    call("timer", action="cancel", kind="timer", all=True)
    assert isinstance(call("timer", action="cancel", at="07:00"), Failed)
    assert [timer.at for timer in timers.all()] == ["19:00"]
    call("timer", action="cancel", at="07:00", either_half=True)
    assert timers.all() == []


def test_stopping_a_ringing_alarm_keeps_tomorrows(call, timers):
    timers.save(Timer("alarm", due=time.time() - 1, at="07:00", repeat="1234567"))
    assert len(timers.claim_due()) == 1
    assert call("timer", action="cancel", kind="alarm").result.facts["outcome"] == "dismissed"
    assert timers.all()[0].due > time.time()


def test_more_time_after_a_ring_leaves_the_other_timer_alone(call, timers):
    other = timers.save(Timer("timer", "roast", time.time() + 3600, length=3600))
    timers.save(Timer("timer", due=time.time() - 1, length=60))
    assert len(timers.claim_due()) == 1
    assert call("timer", action="extend", seconds=300).result.facts["outcome"] == "set"
    assert other in timers.all() and {timer.length for timer in timers.all()} == {300, 3600}


def test_an_alarm_can_be_moved(call):
    call("timer", at="19:00", repeat=[1, 2, 3, 4, 5])
    moved = call("timer", action="move", at="08:15", either_half=True)
    assert moved.message.startswith("Okay. There's an alarm for 8:15 PM on weekdays")


@pytest.mark.skipif(not hasattr(time, "tzset"), reason="Windows cannot change a process's time zone")
def test_an_alarm_follows_the_clock_change(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3")
        time.tzset()
        eve = datetime(2030, 3, 30, 7).timestamp()
        hours = (next_time("07:00", "", eve) - eve) / 3600
    time.tzset()
    assert hours == 23


@pytest.mark.parametrize(
    "params", [{}, {"seconds": 0}, {"at": "25:00"}, {"at": "00:00", "days_ahead": 0}, {"at": "07:00", "seconds": 5}]
)
def test_bad_requests_set_nothing(call, timers, params):
    outcome = call("timer", **params)
    assert isinstance(outcome, Failed) and word_outcome(outcome, language("ru"))
    assert timers.all() == []


def test_cancelling_tomorrows_alarm_keeps_the_later_ones(call, timers):
    tomorrow = time_on(date.today() + timedelta(1), "07:00")
    timers.save(Timer("alarm", due=tomorrow, at="07:00", repeat="1234567"))
    assert call("timer", action="cancel", days_ahead=1).message.endswith("7 AM tomorrow.")
    assert [timer.due for timer in timers.all()] == [time_on(date.today() + timedelta(2), "07:00")]


def daily_alarm(timers):
    timers.save(Timer("alarm", due=time_on(date.today() + timedelta(1), "07:00"), at="07:00", repeat="1234567"))


def rings(timers):
    """The times of each of the next four days."""
    days = [[] for _ in range(4)]
    end = time_on(date.today() + timedelta(5), "00:00")
    while timers.all() and (due := timers.all()[0].due) < end:
        days[(date.fromtimestamp(due) - date.today()).days - 1] += [timer.at for timer in timers.claim_due(due)]
    return [" ".join(day) for day in days]


@pytest.mark.parametrize(
    ("params", "expected"),
    [
        ({"action": "move", "at": "09:00", "days_ahead": 1}, ["09:00", "07:00", "07:00", "07:00"]),
        ({"action": "move", "at": "06:00", "to_days_ahead": 2}, ["07:00", "06:00", "07:00", "07:00"]),
        ({"action": "extend", "seconds": 600, "days_ahead": 1}, ["07:10", "07:00", "07:00", "07:00"]),
        ({"action": "cancel", "days_ahead": 3}, ["07:00", "07:00", "", "07:00"]),
        ({"action": "cancel", "days_ahead": 30}, ["07:00"] * 4),
        ({"action": "move", "at": "09:00", "days_ahead": 1, "to_days_ahead": 2}, ["", "07:00 09:00", "07:00", "07:00"]),
        ({"action": "cancel", "repeat": [6, 7]}, ["07:00"] * 4),
        ({"action": "cancel", "half": "pm"}, ["07:00"] * 4),
        ({"action": "cancel", "kind": "reminder"}, ["07:00"] * 4),
    ],
)
def test_a_change_to_a_repeating_alarm_reaches_only_the_rings_named(call, timers, params, expected):
    daily_alarm(timers)
    call("timer", **params)
    assert rings(timers) == expected


def test_a_repeating_alarm_with_a_gap_says_so_and_is_cancelled_whole(call, timers):
    daily_alarm(timers)
    call("timer", action="cancel", days_ahead=3)
    assert "every day, starting on" in call("timer", action="list").message
    assert call("timer", action="list", kind="alarm", days_ahead=3).message == "There's no such alarm."
    call("timer", action="cancel", repeat=[1, 2, 3, 4, 5, 6, 7])
    assert timers.all() == []


def test_a_moved_alarm_keeps_its_day_unless_given_another(call, timers):
    call("timer", at="08:00", days_ahead=4)
    call("timer", action="move", at="09:00")
    assert isinstance(call("timer", action="move", at="10:00", days_ahead=1), Failed)
    assert timers.all()[0].due == time_on(date.today() + timedelta(4), "09:00")
    call("timer", action="move", at="10:00", to_days_ahead=1)
    assert rings(timers) == ["10:00", "", "", ""]


def test_a_moved_alarm_takes_the_nearer_half_across_midnight(call, timers):
    call("timer", at="23:00")
    call("timer", action="move", at="00:30", either_half=True)
    assert timers.all()[0].at == "00:30"


def test_an_alarm_is_not_paused(call):
    call("timer", at="07:00")
    assert "can't be paused" in call("timer", action="pause", kind="alarm").message


@pytest.mark.parametrize("other", [{"at": "07:00"}, {"seconds": 600}, {"seconds": 600, "label": "pasta"}])
def test_what_may_be_no_reminder_is_not_cancelled_as_one(call, timers, other):
    call("timer", **other)
    assert call("timer", action="cancel", kind="reminder").message.startswith("I can't tell if you mean")
    assert len(timers.all()) == 1


def test_a_reminder_is_cancelled_beside_a_repeating_alarm(call, timers):
    daily_alarm(timers)
    call("timer", at="17:00", label="call ana")
    call("timer", action="cancel", kind="reminder")
    assert [timer.at for timer in timers.all()] == ["07:00"]


@pytest.mark.parametrize(
    ("own", "said", "left"),
    [("steak", "tea", 1), ("call tom", "call tim", 1), ("позвонить маме", "маму", 0), ("去买牛奶", "牛奶", 0)],
)
def test_labels_are_compared_word_by_word(call, timers, own, said, left):
    call("timer", seconds=600, label=own)
    call("timer", action="cancel", label=said)
    assert len(timers.all()) == left


def test_a_timer_restarts_with_its_own_length_or_a_new_one(call):
    call("timer", seconds=600)
    call("timer", action="shorten", seconds=300)
    for params, left_s in (({}, 600), ({"seconds": 90}, 90)):
        assert call("timer", action="restart", **params).result.facts["timers"][0]["left_s"] == left_s
