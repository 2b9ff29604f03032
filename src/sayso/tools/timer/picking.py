"""Which of the timers and alarms a request means."""

from datetime import date, datetime, timedelta

from sayso.core.language import is_unspaced
from sayso.store.timers import Timer
from sayso.tools.timer.params import TimerParams

SHORTEST_STEM = 3
LONGEST_ENDING = 2  # letters by which "egg" may differ from "eggs", or "пицца" from "пиццы"


def fits(timer: Timer, params: TimerParams) -> bool:
    match params.action:
        case "pause" if timer.kind != "timer" or timer.due is None:
            return False
        case "resume" if timer.due is not None:
            return False
        case "restart" if timer.kind != "timer":
            return False
        case "move" if timer.kind != "alarm":
            return False
    return (
        (params.kind in (None, timer.kind) or (params.kind == "reminder" and bool(timer.label or not timer.repeat)))
        and params.length in (None, timer.length)
        and params.weekdays in ("", timer.repeat)
        and params.half in (None, timer.due and ("am" if datetime.fromtimestamp(timer.due).hour < 12 else "pm"))
        and (params.days_ahead is None or rings_on(timer, params.days_ahead))
        and (params.at is None or params.action == "move" or timer.at in params.times)  # a move's `at` says where to
        and _labelled(timer, params.label or "")
    )


def is_doubtful(timer: Timer, params: TimerParams) -> bool:
    """A reminder is stored as an alarm or a timer, and only an alarm with a label can be taken for one."""
    return params.kind == "reminder" and not params.label and not (timer.kind == "alarm" and timer.label)


def picks(params: TimerParams) -> bool:
    return any((params.all, params.label, params.length, params.at, params.days_ahead, params.repeat, params.half))


def rings_on(timer: Timer, days_ahead: int) -> bool:
    if timer.due is None:
        return False
    day, first = date.today() + timedelta(days_ahead), date.fromtimestamp(timer.due)
    return day == first or (day > first and str(day.isoweekday()) in timer.repeat)


def is_ring_of(timer: Timer, alarm: Timer) -> bool:
    """Whether it is a single alarm that stands for an early ring of one that repeats."""
    return (
        not timer.repeat
        and (timer.at, timer.label) == (alarm.at, alarm.label)
        and (timer.due or 0) < (alarm.due or 0)
        and str(date.fromtimestamp(timer.due or 0).isoweekday()) in alarm.repeat
    )


def _labelled(timer: Timer, label: str) -> bool:
    own = (timer.label or "").casefold().split()
    return all(any(_same_word(said, each) for each in own) for said in label.casefold().split())


def _same_word(said: str, own: str) -> bool:
    stem = max(len(said) - LONGEST_ENDING, len(own) - LONGEST_ENDING, SHORTEST_STEM)
    return said in own if is_unspaced(said[0]) else said[:stem] == own[:stem]
