"""Days, counted from today: "tomorrow", "下周五", "через три дня", "March 3rd"."""

import re
from datetime import date

from sayso.core.language import Language
from sayso.mind.parsing.plain import without

WEEK = 7
SATURDAY, SUNDAY = 6, 7


def take_day(text: str, today: date, language: Language) -> tuple[int | None, str]:
    for pattern, count in (("month_day", _to_date), ("weekday", _to_weekday), ("day", _relative)):
        found = language.pattern(pattern).search(text)
        if found and (days := count(found, today, language)) is not None:
            return days, without(text, *found.span())
    return None, text


def take_days(text: str, today: date, language: Language) -> tuple[range | None, str]:
    """One day or two in a row, a weekend, a week or the next so many days."""
    weekday = today.isoweekday()
    if found := language.pattern("coming_days").search(text):
        return range(_count(found)), without(text, *found.span())
    if found := language.pattern("weekend").search(text):
        sunday = SUNDAY - weekday + (WEEK if found["next"] else 0)
        return range(max(sunday - 1, 0), sunday + 1), without(text, *found.span())
    day, rest = take_day(text, today, language)
    if day is not None:
        other, less = take_day(rest, today, language)
        if other is not None and abs(other - day) <= 1:
            return range(min(day, other), max(day, other) + 1), less
        return range(day, day + 1), rest
    if found := language.pattern("week").search(text):
        first = SUNDAY - weekday + 1 if found["next"] else 0
        return range(first, first + WEEK), without(text, *found.span())
    return None, text


def take_weekdays(text: str, language: Language) -> tuple[list[int] | None, str]:
    """The days on which something repeats, if it does. Monday is 1."""
    wanted, *unwanted = language.pattern("except").split(text, maxsplit=1)
    weekdays = _weekdays(wanted, language)
    # "On Monday and Friday" repeats, and "this Monday and Friday" does not.
    of_one_week = any(found.lastgroup for found in language.pattern("weekday").finditer(wanted))
    if not language.has("every", text) and (of_one_week or len(language.named("weekdays", wanted)) < 2):
        return None, text
    left_out = _weekdays("".join(unwanted), language)
    if not (weekdays := (weekdays or set(range(1, SUNDAY + 1))) - left_out):
        return None, text
    return sorted(weekdays), language.pattern("weekday").sub(" ", " ".join([wanted, *unwanted]) if left_out else text)


def _weekdays(text: str, language: Language) -> set[int]:
    days = {int(day) for day in language.named("weekdays", text)}
    for span in language.pattern("weekday_span").finditer(text):
        first, last = (int(language.named("weekdays", span[end])[0]) for end in ("first", "last"))
        days |= {(first + ahead) % WEEK + 1 for ahead in range((last - first) % WEEK)}
    if language.has("workdays", text):
        days |= set(range(1, SATURDAY))
    return days | ({SATURDAY, SUNDAY} if language.has("weekend", text) else set())


def _count(found: re.Match[str]) -> int:
    return int(found["count"][:6]) * (WEEK if found["weeks"] else 1)


def _relative(found: re.Match[str], today: date, language: Language) -> int:
    if found["count"]:
        return _count(found) * (-1 if found["ago"] else 1)
    direction, _, days = str(found.lastgroup).partition("_")
    return int(days) if direction == "in" else -int(days)


def _to_weekday(found: re.Match[str], today: date, language: Language) -> int:
    in_this_week = int(language.named("weekdays", found[0])[0]) - today.isoweekday()
    match found.lastgroup:
        case "this_week":
            return in_this_week
        case "next_week":
            return in_this_week + WEEK
        case "last_week":
            return in_this_week - WEEK
        case "next":
            return in_this_week % WEEK or WEEK
        case "last":
            return in_this_week % WEEK - WEEK
    return -(-in_this_week % WEEK) if language.has("past", found.string) else in_this_week % WEEK


def _to_date(found: re.Match[str], today: date, language: Language) -> int | None:
    month, day = int(language.named("months", found[0])[0]), int(found["day"] or found["day_after"])
    if language.has("past", found.string):
        year = today.year - ((month, day) > (today.month, today.day))
    else:
        year = today.year + ((month, day) < (today.month, today.day))
    try:
        return (date(year, month, day) - today).days
    except ValueError:
        return None
