"""What Sayso says about timers and alarms."""

import time
from collections.abc import Mapping
from datetime import date, datetime
from typing import Any

from sayso.core import phrasing
from sayso.core.language import Language
from sayso.store.timers import Timer, next_time

MOST_TOLD = 5
LATE_S = 90
RINGS_IN_TALK = "Timers and alarms ring only while `sayso talk` runs."
_REPEATS = {(1, 2, 3, 4, 5, 6, 7): "every_day", (1, 2, 3, 4, 5): "every_workday", (6, 7): "every_weekend"}


def facts_of(timer: Timer, now: float) -> dict[str, Any]:
    return {
        "id": timer.id,
        "kind": timer.kind,
        "label": timer.label,
        "length_s": timer.length,
        "left_s": round(timer.left(now)),
        "due": timer.due and datetime.fromtimestamp(round(timer.due)).astimezone().isoformat(),
        "repeat": [int(day) for day in timer.repeat],
    }


def word(facts: Mapping[str, Any], spoken: Language, about: list[str]) -> str:
    timers = facts["timers"]
    told = timers[:MOST_TOLD]
    more = spoken.say("and_more", n=len(timers) - MOST_TOLD) if len(timers) > MOST_TOLD else ""
    match facts["outcome"]:
        case "set":
            said = [_say(f"{timers[0]['kind']}_set", timers[0], spoken)]
        case "dismissed":
            said = [spoken.say("okay")]
        case "cancel" if len(timers) > 1:
            said = [spoken.say("several_cancelled")]
        case "cancel":
            said = [spoken.say("one_cancelled", name=_name(timers[0], spoken))]
        case "ambiguous" if len(timers) == 1:
            said = [spoken.say("that_one", name=_name(timers[0], spoken))]
        case "ambiguous":
            said = [
                spoken.say("which_one", names=phrasing.listed((_name(each, spoken) for each in told), spoken)),
                more,
            ]
        case "none_fits":
            said = [spoken.say(f"no_such_{facts['kind'] or 'timer'}")]
        case "list" if not timers:
            said = [spoken.say(f"no_{facts['kind'] or 'timer'}s")]
        case "list" if len(timers) == 1 and timers[0]["length_s"] and timers[0]["due"] and facts["kind"] != "reminder":
            said = [spoken.say("only_timer_running", left=phrasing.length(timers[0]["left_s"], spoken, parts=2))]
        case "list":
            said = [*(_state(each, spoken) for each in told), more]
        case _:
            said = [spoken.say("okay"), *(_state(each, spoken) for each in told), more]
    return phrasing.sentences(said, spoken)


def word_ring(timer: Timer, spoken: Language) -> str:
    """One that came due while Sayso was not running says how long ago."""
    now = time.time()
    facts, late = facts_of(timer, now), now - (timer.due or now)
    if late < LATE_S and timer.kind == "timer" and timer.label:
        return spoken.say("timer_rings_for", label=timer.label)
    if late < LATE_S:
        return phrasing.sentences([_say(f"{timer.kind}_rings", facts, spoken)], spoken)
    ago = phrasing.length(round(late / 60) * 60, spoken, as_object=True, parts=2)
    return phrasing.sentences([spoken.say("missed", name=_name(facts, spoken), ago=ago)], spoken)


def _state(timer: Mapping[str, Any], spoken: Language) -> str:
    if timer["kind"] == "alarm":
        return _say("alarm_state", timer, spoken)
    left = phrasing.length(timer["left_s"], spoken, parts=2)
    return spoken.say("timer_running" if timer["due"] else "timer_paused", left=left, name=_name(timer, spoken))


def _name(timer: Mapping[str, Any], spoken: Language) -> str:
    if timer["kind"] == "timer" and timer["label"]:
        return spoken.say("timer_named", label=timer["label"])
    return _say(f"{timer['kind']}_name", timer, spoken)


def _say(message: str, timer: Mapping[str, Any], spoken: Language) -> str:
    label = spoken.say("label", label=timer["label"]) if timer["label"] else ""
    if timer["kind"] == "timer":
        return spoken.say(message, label=label, length=phrasing.length(timer["length_s"], spoken, as_object=True))
    due, repeat = datetime.fromisoformat(timer["due"]), tuple(timer["repeat"])
    first = phrasing.on_day(due.date(), date.today(), spoken)
    if repeat in _REPEATS:
        day = spoken.say(_REPEATS[repeat])
    elif repeat:
        day = spoken.say(
            "every_week", days=phrasing.listed((phrasing.on_weekday(each, spoken) for each in repeat), spoken)
        )
    else:
        day = first
    if repeat and due.timestamp() > next_time(f"{due:%H:%M:%S}", "".join(map(str, repeat)), time.time()):
        day = spoken.say("after_a_gap", days=day, first=first)
    return spoken.say(message, label=label, time=phrasing.clock(due.time(), spoken), day=day)
