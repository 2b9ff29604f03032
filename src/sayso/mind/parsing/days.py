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
    """One day, a weekend or a week."""
    weekday = today.isoweekday()
    if found := language.pattern("weekend").search(text):
        return range(max(SATURDAY - weekday, 0), SUNDAY - weekday + 1), without(text, *found.span())
    day, rest = take_day(text, today, language)
    if day is not None:
        return range(day, day + 1), rest
    if found := language.pattern("week").search(text):
        first = SUNDAY - weekday + 1 if found["next"] else 0
        return range(first, first + WEEK), without(text, *found.span())
    return None, text


def take_weekdays(text: str, language: Language) -> tuple[list[int], str]:
    """The days on which something repeats. Monday is 1."""
    if language.has("workdays", text):
        weekdays = list(range(1, SATURDAY))
    elif language.has("weekend", text):
        weekdays = [SATURDAY, SUNDAY]
    else:
        weekdays = [int(day) for day in language.named("weekdays", text)] or list(range(1, SUNDAY + 1))
    return weekdays, language.pattern("weekday").sub(" ", text)


def _relative(found: re.Match[str], today: date, language: Language) -> int:
    if found["count"]:
        return int(found["count"][:6]) * (WEEK if found["weeks"] else 1) * (-1 if found["ago"] else 1)
    direction, _, days = str(found.lastgroup).partition("_")
    return int(days) if direction == "in" else -int(days)


def _to_weekday(found: re.Match[str], today: date, language: Language) -> int:
    in_this_week = int(language.named("weekdays", found[0])[0]) - today.isoweekday()
    match found.lastgroup:
        case "next_week":
            return in_this_week + WEEK
        case "last_week":
            return in_this_week - WEEK
        case "next":
            return in_this_week % WEEK or WEEK
        case "last":
            return in_this_week % WEEK - WEEK
    return in_this_week % WEEK


def _to_date(found: re.Match[str], today: date, language: Language) -> int | None:
    month, day = int(language.named("months", found[0])[0]), int(found["day"] or found["day_after"])
    try:
        return (date(today.year + ((month, day) < (today.month, today.day)), month, day) - today).days
    except ValueError:
        return None
