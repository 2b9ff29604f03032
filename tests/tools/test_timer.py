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


def test_an_alarm_can_be_moved(call):
    call("timer", at="19:00", repeat=[1, 2, 3, 4, 5])
    moved = call("timer", action="move", at="08:15", either_half=True)
    assert moved.message == "Okay. There's an alarm for 8:15 PM on weekdays."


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


def test_a_timer_restarts_with_its_own_length_or_a_new_one(call):
    call("timer", seconds=600)
    call("timer", action="shorten", seconds=300)
    for params, left_s in (({}, 600), ({"seconds": 90}, 90)):
        assert call("timer", action="restart", **params).result.facts["timers"][0]["left_s"] == left_s
