"""Timers and alarms: set, list, pause, resume, change and cancel. A running `sayso talk` rings them."""

import time
from contextlib import closing
from dataclasses import replace
from datetime import date, datetime, timedelta

from sayso.core.language import language
from sayso.guard import Context, Result, Tool
from sayso.store import database
from sayso.store.timers import Timer, Timers, next_time, time_on
from sayso.tools._problem import Problem, telling_problems
from sayso.tools.timer.params import TimerParams
from sayso.tools.timer.picking import fits, is_doubtful, is_ring_of, picks, rings_on
from sayso.tools.timer.wording import RINGS_IN_TALK, facts_of, word

MOST_TIMERS = 100
DAY_S = 86400
JUST_RANG_S = 60
FURTHEST_RING = 7  # days


@telling_problems
def timer(params: TimerParams, context: Context) -> Result:
    with closing(database.connect()) as connection, database.transaction(connection):
        now = time.time()
        outcome, affected = _carry_out(params, Timers(connection), now)
    facts = {"outcome": outcome, "kind": params.kind, "timers": [facts_of(each, now) for each in affected]}
    message = word(facts, language("en"), [])
    if outcome == "set" and context.caller.face != "voice":
        message += f" {RINGS_IN_TALK}"
    return Result(message, facts, ok=outcome != "ambiguous")


def _carry_out(params: TimerParams, timers: Timers, now: float) -> tuple[str, list[Timer]]:
    kind = None if params.kind == "reminder" else params.kind
    means_last_ring = now - timers.last_ring(kind) < JUST_RANG_S and not picks(params)
    if params.action == "set" or (params.action == "extend" and means_last_ring):
        if len(timers.all()) >= MOST_TIMERS:
            raise Problem("too_many_timers", n=MOST_TIMERS)
        return "set", [timers.save(replace(_new(params, now), id=params.replaces))]
    if params.action == "cancel" and means_last_ring:
        return "dismissed", []
    if params.action == "pause" and kind == "alarm":
        raise Problem("alarm_cannot_pause")
    stored = timers.all()
    fitting = [each for each in stored if fits(each, params)]
    if params.action == "list":
        return "list" if fitting or not (stored and picks(params)) else "none_fits", fitting
    if not fitting:
        raise Problem(f"no_such_{params.kind or 'timer'}")
    if (len(fitting) > 1 and not params.all) or any(is_doubtful(each, params) for each in fitting):
        return "ambiguous", fitting
    if (day := params.to_days_ahead if params.days_ahead is None else params.days_ahead) is not None:
        fitting = [_single_out(each, day, timers) if each.repeat else each for each in fitting]
    else:
        fitting = [each for each in stored if each in fitting or any(is_ring_of(each, whole) for whole in fitting)]
    if params.action == "cancel":
        for each in fitting:
            timers.remove(each)
        return "cancel", fitting
    return params.action, [timers.save(_changed(each, params, now)) for each in fitting]


def _single_out(alarm: Timer, days_ahead: int, timers: Timers) -> Timer:
    """One day's ring of an alarm that repeats. Only a next ring is stored, so those up to it become single alarms."""
    if days_ahead > FURTHEST_RING or not rings_on(alarm, days_ahead):
        raise Problem("no_such_ring")
    while rings_on(alarm, days_ahead):
        ring = timers.save(replace(alarm, id=None, repeat=""))
        alarm = timers.save(replace(alarm, due=next_time(str(alarm.at), alarm.repeat, alarm.due or 0)))
    return ring


def _new(params: TimerParams, now: float) -> Timer:
    repeat = params.weekdays
    if params.seconds and (params.at or repeat):
        raise Problem("length_or_time")
    if params.at:
        due = _due(params.at, repeat, params.days_ahead, now)
        return Timer("alarm", params.label, due, at=params.at, repeat=repeat)
    if not params.seconds and params.label and params.kind in (None, "reminder"):
        raise Problem("remind_when")
    if not params.seconds:
        raise Problem("which_time" if params.kind == "alarm" or params.days_ahead else "how_long")
    if params.kind == "alarm":
        return _alarm_due(Timer("alarm", params.label), now + params.seconds)
    return Timer("timer", params.label, now + params.seconds, length=params.seconds)


def _changed(timer: Timer, params: TimerParams, now: float) -> Timer:
    match params.action:
        case "pause":
            return replace(timer, due=None, paused_left=timer.left(now))
        case "resume":
            return replace(timer, due=now + timer.left(now), paused_left=None)
        case "restart":
            length = params.seconds or timer.length or 0
            return replace(timer, due=now + length, paused_left=None, length=length)
        case "move" if params.at:
            return _moved(timer, params, now)
        case "extend" | "shorten" if params.seconds:
            left = max(timer.left(now) + (params.seconds if params.action == "extend" else -params.seconds), 0)
            if timer.kind == "alarm":
                return _alarm_due(timer, now + left)
            return replace(timer, paused_left=left) if timer.due is None else replace(timer, due=now + left)
    raise Problem("which_time" if params.action == "move" else "how_long")


def _moved(alarm: Timer, params: TimerParams, now: float) -> Timer:
    """It keeps its day. One that is about to ring may cross midnight, as from 11 PM to 12:30."""
    was = alarm.due or now
    at = min(params.times, key=lambda each: abs((int(each[:2]) - int(str(alarm.at)[:2]) + 12) % 24 - 12))
    if params.to_days_ahead is not None:
        return replace(alarm, at=at, due=_due(at, "", params.to_days_ahead, now))
    may_cross = was - now < DAY_S and params.days_ahead is None
    after = was - DAY_S / 2 if may_cross else time_on(date.fromtimestamp(was), "00:00") - 1
    return replace(alarm, at=at, due=next_time(at, alarm.repeat, max(after, now)))


def _alarm_due(alarm: Timer, due: float) -> Timer:
    return replace(alarm, due=due, at=f"{datetime.fromtimestamp(round(due)):%H:%M}")


def _due(at: str, repeat: str, days_ahead: int | None, now: float) -> float:
    if days_ahead is None or repeat:
        return next_time(at, repeat, now)
    due = time_on(date.fromtimestamp(now) + timedelta(days_ahead), at)
    if due <= now:
        raise Problem("time_has_passed")
    return due


tool = Tool("timer", "Set, list, pause, change or cancel timers and alarms.", TimerParams, timer)
