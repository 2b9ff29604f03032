"""Timers and alarms: set, list, pause, resume, change and cancel. A running `sayso talk` rings them."""

import time
from contextlib import closing
from dataclasses import replace
from datetime import date, datetime, timedelta
from typing import Annotated, Literal

from pydantic import Field

from sayso.core.language import language
from sayso.guard import Context, Params, Result, Tool
from sayso.store import database
from sayso.store.timers import Timer, Timers, next_time, time_on
from sayso.tools._problem import Problem, telling_problems
from sayso.tools.timer.wording import RINGS_IN_TALK, facts_of, word

MOST_TIMERS = 100
YEAR_S = 366 * 86400
JUST_RANG_S = 60
SHORTEST_STEM = 3
LONGEST_ENDING = 2  # letters by which "egg" may differ from "eggs", or "пицца" from "пиццы"


class TimerParams(Params):
    action: Literal["set", "list", "cancel", "pause", "resume", "extend", "shorten", "restart", "move"] = Field(
        "set", description="`extend`, `shorten` and `restart` take `seconds`; `move` gives an alarm a new `at`."
    )
    seconds: int | None = Field(None, ge=1, le=YEAR_S, description="How long from now, or how much to add or take off.")
    at: str | None = Field(
        None, pattern=r"^([01]\d|2[0-3]):[0-5]\d$", description="An alarm's local time, 24-hour HH:MM."
    )
    days_ahead: int | None = Field(None, ge=0, le=366, description="An alarm's day: 1 is tomorrow. Unset: the next.")
    repeat: list[Annotated[int, Field(ge=1, le=7)]] = Field([], description="An alarm's weekdays; Monday is 1.")
    label: str | None = Field(None, max_length=200, description="What it is for.")
    kind: Literal["timer", "alarm"] | None = Field(None, description="Unset: either.")
    length: int | None = Field(None, description="Picks the timer that was set for this many seconds.")
    either_half: bool = Field(False, description="`at` may also mean twelve hours later, if that fits an alarm.")
    all: bool = Field(False, description="Act on every one that fits, where there are several.")
    replaces: int | None = Field(None, ge=1, le=2**32, description="With `set`: the `id` of one that was set wrongly.")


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
    if params.action == "set":
        if len(timers.all()) >= MOST_TIMERS:
            raise Problem("too_many_timers", n=MOST_TIMERS)
        return "set", [timers.save(replace(_new(params, now), id=params.replaces))]
    if params.action == "cancel" and now - timers.last_ring(params.kind) < JUST_RANG_S and not _picks(params):
        return "dismissed", []
    fitting = [each for each in timers.all() if _fits(each, params)]
    if params.action == "list":
        return "list", fitting
    if not fitting:
        raise Problem("no_such_alarm" if params.kind == "alarm" else "no_such_timer")
    if len(fitting) > 1 and not params.all:
        return "ambiguous", fitting
    if params.action == "cancel":
        return "cancel", [_cancel(each, params, timers) for each in fitting]
    return params.action, [timers.save(_changed(each, params, now)) for each in fitting]


def _cancel(timer: Timer, params: TimerParams, timers: Timers) -> Timer:
    """Of an alarm that repeats, "tomorrow's" is only that one ring."""
    if params.days_ahead is None:
        timers.remove(timer)
        return timer
    timers.pass_ring(timer, timer.due or 0)
    return replace(timer, repeat="")


def _new(params: TimerParams, now: float) -> Timer:
    repeat = "".join(map(str, sorted(set(params.repeat))))
    if params.seconds and (params.at or repeat):
        raise Problem("length_or_time")
    if params.at:
        return Timer("alarm", params.label, _due(params, params.at, repeat, now), at=params.at, repeat=repeat)
    if not params.seconds and params.label and not params.kind:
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
            at = min(_times(params), key=lambda each: abs(int(each[:2]) - int(str(timer.at)[:2])))
            return replace(timer, at=at, due=_due(params, at, timer.repeat, now))
        case "extend" | "shorten" if params.seconds:
            left = max(timer.left(now) + (params.seconds if params.action == "extend" else -params.seconds), 0)
            if timer.kind == "alarm":
                return _alarm_due(timer, now + left)
            return replace(timer, paused_left=left) if timer.due is None else replace(timer, due=now + left)
    raise Problem("which_time" if params.action == "move" else "how_long")


def _alarm_due(alarm: Timer, due: float) -> Timer:
    return replace(alarm, due=due, at=f"{datetime.fromtimestamp(round(due)):%H:%M}")


def _due(params: TimerParams, at: str, repeat: str, now: float) -> float:
    if params.days_ahead is None or repeat:
        return next_time(at, repeat, now)
    due = time_on(date.fromtimestamp(now) + timedelta(params.days_ahead), at)
    if due <= now:
        raise Problem("time_has_passed")
    return due


def _times(params: TimerParams) -> list[str]:
    hour, _, minute = str(params.at).partition(":")
    return [f"{(int(hour) + later) % 24:02}:{minute}" for later in ((0, 12) if params.either_half else (0,))]


def _picks(params: TimerParams) -> bool:
    return any((params.all, params.label, params.length, params.at, params.days_ahead))


def _fits(timer: Timer, params: TimerParams) -> bool:
    match params.action:
        case "pause" if timer.kind != "timer" or timer.due is None:
            return False
        case "resume" if timer.due is not None:
            return False
        case "restart" if timer.kind != "timer":
            return False
        case "move":  # `at` and `days_ahead` say where to, not which.
            return timer.kind == "alarm" and _labelled(timer, params.label)
    days_ahead = timer.due and (date.fromtimestamp(timer.due) - date.today()).days
    return (
        params.kind in (None, timer.kind)
        and params.length in (None, timer.length)
        and params.days_ahead in (None, days_ahead)
        and (params.at is None or timer.at in _times(params))
        and _labelled(timer, params.label)
    )


def _labelled(timer: Timer, label: str | None) -> bool:
    if not label:
        return True
    said, own = label.casefold(), (timer.label or "").casefold()
    stem = max(len(said) - LONGEST_ENDING, len(own) - LONGEST_ENDING, SHORTEST_STEM)
    return said in own or said[:stem] == own[:stem]


tool = Tool("timer", "Set, list, pause, change or cancel timers and alarms.", TimerParams, timer)
