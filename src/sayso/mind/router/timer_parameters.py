"""How a sentence about timers or alarms becomes the timer tool's parameters."""

import re
from datetime import time

from sayso.core.language import Language
from sayso.mind.parsing.clock import take_clock
from sayso.mind.parsing.days import WEEK, take_day, take_weekdays
from sayso.mind.parsing.lengths import Length, take_lengths
from sayso.mind.parsing.plain import captured
from sayso.mind.router.request import Reading, Request, given

# The first that matches wins, so that "take 2 minutes off" is not taken for "turn off".
ACTIONS = ("resume", "pause", "shorten", "extend", "list", "cancel", "move")
EARLIEST_RISING = 4  # o'clock


def read_timer(request: Request) -> Reading | None:
    text, language = request.plain, request.language
    lengths, rest = take_lengths(text, language, with_days=request.has("timer"))  # elsewhere "in 3 days" is a date
    repeat, rest = take_weekdays(rest, language)
    day, rest = (None, rest) if repeat else take_day(rest, request.now.date(), language)
    times, rest = take_clock(rest, text, language)
    label = captured(language.pattern("label").search(rest))
    rest = rest.replace(label, " ") if label else rest
    if re.search(r"\d", rest) or language.has("unread", rest):
        return None

    # The errand is left out, since "remind me to cancel the order" cancels nothing.
    verbs = text.replace(label, " ") if label else text
    kind = "timer" if language.has("timer", verbs) else "alarm" if language.has("alarm", verbs) else None
    action = _action(verbs, kind, bool(lengths), language)
    if action in ("list", "cancel") and language.has("timer", verbs) and language.has("alarm", verbs):
        kind = None  # "cancel all timers and alarms"
    amount = _take_amount(lengths, request) if action in ("set", "extend", "shorten", "restart") else None
    if len(lengths) + bool(times) > 1 or (action == "set" and amount and (lengths or times or day or repeat)):
        return None
    if (action == "move" and not times) or (action == "restart" and times):
        return None
    if action == "set" and kind == "timer" and not any(map(request.has, ("morning", "afternoon", "night"))):
        times = []  # "A timer for 5" lacks its unit, and does not mean 5 o'clock.
    at = _choose(times, day, repeat, request) if action == "set" else min(times, default=None)
    if action == "set" and day == 0 and at and at <= request.now.time():
        # "Tonight at 1" is tomorrow, and on a Monday afternoon "Monday at 7 am" is next week.
        day = WEEK if request.has("weekday") else 1 if request.has("night") else 0
    params = given(
        action=action,
        kind=kind,
        seconds=(amount and amount.seconds) or None,
        length=lengths[0].seconds if lengths else None,
        at=at and f"{at:%H:%M}",
        either_half=len(times) > 1 and action != "set",
        days_ahead=day if action != "list" and not amount else None,
        repeat=repeat if action == "set" else None,
        label=label and label.strip(),
        all=action not in ("set", "list") and language.has("timer_all", verbs),
    )
    return Reading(params, rest, instant=True)


def _action(verbs: str, kind: str | None, with_length: bool, language: Language) -> str:
    said = [each for each in ACTIONS if language.has(f"timer_{each}", verbs)]
    if not with_length:  # "Add an alarm" sets one, and "remove it from the list" cancels.
        said = [each for each in said if each != "extend" and (each != "shorten" or "cancel" not in said)]
    action = said[0] if said else "set"
    return "restart" if (action, kind) == ("move", "timer") else action


def _take_amount(lengths: list[Length], request: Request) -> Length | None:
    """Of the two lengths in "add 5 minutes to the 10 minute timer", one only says which timer is meant."""
    if not lengths:
        return None
    names_timer = request.language.pattern("length_as_name").match(request.plain, lengths[0].end)
    noun = request.language.pattern("timer").search(request.plain)
    return lengths.pop(0 if not names_timer and noun and lengths[0].end <= noun.start() else -1)


def _choose(times: list[time], day: int | None, repeat: list[int] | None, request: Request) -> time | None:
    """A bare 7 is the next 7 o'clock; on another day, the one at which people are up."""
    if day or repeat:
        return next((each for each in times if each.hour >= EARLIEST_RISING), min(times, default=None))
    return next((each for each in times if each > request.now.time()), min(times, default=None))
