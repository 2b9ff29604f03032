"""How a sentence about timers or alarms becomes the timer tool's parameters."""

import re
from datetime import time

from sayso.core.language import Language
from sayso.mind.parsing.clock import LAST_SMALL_HOUR, take_clock
from sayso.mind.parsing.days import WEEK, take_day, take_days, take_weekdays
from sayso.mind.parsing.lengths import Length, take_lengths
from sayso.mind.parsing.plain import captured
from sayso.mind.router.request import Reading, Request, given

# The first that matches wins, so that "take 2 minutes off" is not taken for "turn off".
ACTIONS = ("resume", "pause", "shorten", "extend", "list", "cancel", "move")
TOO_EARLY_TO_RISE, TOO_EARLY_FOR_ERRANDS = time(3, 59), time(6, 59)
KINDS = {"timer": "timer", "alarm": "alarm", "a_reminder": "reminder"}
PARTS_OF_DAY = ("morning", "afternoon", "night")


def read_timer(request: Request) -> Reading | None:
    text, language = request.plain, request.language
    lengths, rest = take_lengths(text, language, with_days=request.has("timer"))  # elsewhere "in 3 days" is a date
    repeat, rest = take_weekdays(rest, language)
    day, rest = (None, rest) if repeat else take_day(rest, request.now.date(), language)
    label = captured(language.pattern("label").search(take_clock(rest, text, language)[1]))
    if label and label not in text:
        return None  # A word of the errand was taken for its time: "book Friday's table".
    # The errand is left out, since "remind me to cancel the order" cancels nothing.
    verbs = text.replace(label, " ") if label else text
    times, rest = take_clock(rest, verbs, language)
    rest = rest.replace(label, " ") if label else rest
    if re.search(r"\d", rest) or language.has("unread", rest) or language.has("cut_short", label or ""):
        return None

    kinds = [kind for pattern, kind in KINDS.items() if language.has(pattern, verbs)]
    kind = next(iter(kinds), None)
    action = _action(verbs, kind, bool(lengths), language)
    if (action, kind) == ("set", "reminder") or (action in ("list", "cancel") and {"timer", "alarm"} <= {*kinds}):
        kind = None  # "cancel all timers and alarms"
    amount = _take_amount(lengths, request) if action in ("set", "extend", "shorten", "restart") else None
    if len(lengths) + bool(times) > 1 or (action == "set" and amount and (lengths or times or day or repeat)):
        return None
    which, where_to = _parted(verbs, language) if action == "move" else (verbs, "")
    if action == "move" and not (times and re.search(r"\d", where_to) and not language.has("every", where_to)):
        return None  # "Change the 7 o'clock alarm" does not say to what.
    if action == "restart" and times:
        return None
    more_days, _ = take_days(rest, request.now.date(), language)
    if action != "list" and not repeat and ((day or 0) < 0 or more_days or request.has("every")):
        return None  # No one alarm is for "yesterday", "tomorrow and Friday", "this weekend" or "every 20 minutes".
    has_part_of_day = any(language.has(part, verbs) for part in PARTS_OF_DAY)
    every_one = action not in ("set", "list") and language.has("timer_all", verbs)
    if every_one and (repeat or (has_part_of_day and not times)):
        return None  # The tool cannot pick out "my evening alarms", and would take them all.
    if action not in ("set", "list") and language.has("night", which) and not times and day is None:
        return None
    if action == "set" and kind == "timer" and not has_part_of_day:
        times = []  # "A timer for 5" lacks its unit, and does not mean 5 o'clock.
    at = min(times, default=None)
    if action == "set" and at:
        too_early = TOO_EARLY_FOR_ERRANDS if label and not kind else TOO_EARLY_TO_RISE
        # A bare 7 is the next 7 o'clock; on another day, the one at which people are up.
        after = too_early if day or repeat else request.now.time()
        at = next((each for each in times if each > after), at)
        day = None if day is None else _day_of_ring(day, at, kind, request)
    is_new_day = take_day(where_to, request.now.date(), language)[0] is not None
    params = given(
        action=action,
        kind=kind,
        seconds=(amount and amount.seconds) or None,
        length=lengths[0].seconds if lengths else None,
        at=at and f"{at:%H:%M}",
        either_half=len(times) > 1 and action != "set",
        half=_half(which, language) if action == "move" or not (times or action == "set") else None,
        days_ahead=None if is_new_day or (action == "list" and (more_days or (day or 0) < 0)) else day,
        to_days_ahead=day if is_new_day else None,
        repeat=repeat if action != "list" else None,
        label=label and label.strip(),
        all=every_one,
    )
    return Reading(params, rest, instant=True)


def _action(verbs: str, kind: str | None, with_length: bool, language: Language) -> str:
    said = [each for each in ACTIONS if language.has(f"timer_{each}", verbs)]
    if not with_length:  # "Add an alarm" sets one, and "remove it from the list" cancels.
        said = [each for each in said if each != "extend" and (each != "shorten" or "cancel" not in said)]
    action = said[0] if said else "set"
    return "restart" if (action, kind) == ("move", "timer") else action


def _parted(verbs: str, language: Language) -> tuple[str, str]:
    """Which alarm is to be moved, and where to."""
    which, *where_to = language.pattern("move_to").split(verbs, maxsplit=1)
    return which, "".join(where_to)


def _half(which: str, language: Language) -> str | None:
    return "am" if language.has("morning", which) else "pm" if language.has("afternoon", which) else None


def _take_amount(lengths: list[Length], request: Request) -> Length | None:
    """Of the two lengths in "add 5 minutes to the 10 minute timer", one only says which timer is meant."""
    if not lengths:
        return None
    names_timer = request.language.pattern("length_as_name").match(request.plain, lengths[0].end)
    noun = request.language.pattern("timer").search(request.plain)
    return lengths.pop(0 if not names_timer and noun and lengths[0].end <= noun.start() else -1)


def _day_of_ring(day: int, at: time, kind: str | None, request: Request) -> int:
    """One o'clock on Friday night is on Saturday, and on a Monday afternoon "Monday at 7 am" is next week."""
    if request.has("night_of_day") and at.hour <= LAST_SMALL_HOUR:
        return day + 1
    tomorrow = day == 1 and request.has("day")
    if tomorrow and kind == "alarm" and request.now.time() < TOO_EARLY_TO_RISE < at < time(12):
        return 0  # Who goes to bed after midnight still says "tomorrow" of the coming morning.
    if day == 0 and at <= request.now.time():
        return WEEK if request.has("weekday") else 1 if request.has("night") else 0
    return day
