"""Lengths of time, clock times, dates, sizes and lists, as a language says them."""

from collections.abc import Iterable
from datetime import date, time

from babel.dates import get_day_names, get_month_names
from babel.lists import format_list

from sayso.core.language import Language

_TIME_UNITS = (("days", 86400), ("hours", 3600), ("minutes", 60), ("seconds", 1))
_SIZE_UNITS = (("terabytes", 1e12), ("gigabytes", 1e9), ("megabytes", 1e6), ("kilobytes", 1e3))
_PARTS_OF_DAY = ((5, "night"), (12, "morning"), (13, "noon"), (18, "afternoon"), (24, "evening"))


def length(seconds: float, language: Language, as_object: bool = False, parts: int = 4) -> str:
    """`as_object` is for a language that inflects it: "осталась одна минута", but "на одну минуту"."""
    left = round(seconds)
    said: list[str] = []
    for unit, size in _TIME_UNITS:
        number, left = divmod(left, size)
        if number or (size == 1 and not said):
            inflected = as_object and f"{unit}_object" in language.data["messages"]
            said.append(language.say(f"{unit}_object" if inflected else unit, n=number))
    return language.say("length_joint").join(said[:parts])


def clock(at: time, language: Language) -> str:
    part = next(name for before, name in _PARTS_OF_DAY if at.hour < before)
    message = "clock_on_hour" if at.minute == 0 else "clock_early" if at.minute < 10 else "clock"
    return language.say(message, hour=at.hour, hour12=at.hour % 12 or 12, minute=at.minute, part=language.say(part))


def full_date(day: date, language: Language, with_year: bool = False) -> str:
    weekday = get_day_names(locale=language.locale)[day.weekday()]
    month = get_month_names(locale=language.locale)[day.month]
    said = language.say("date", weekday=weekday, month=month, day=day.day)
    return language.say("date_with_year", date=said, year=day.year) if with_year else said


def on_day(day: date, today: date, language: Language) -> str:
    """Today, tomorrow, on Friday; further off, with the date."""
    ahead = (day - today).days
    if ahead in (0, 1):
        return language.say("tomorrow" if ahead else "today")
    if 0 < ahead < 7:
        return on_weekday(day.isoweekday(), language)
    return language.say("on_date", month=get_month_names(locale=language.locale)[day.month], day=day.day)


def on_weekday(weekday: int, language: Language) -> str:
    return language.say("on_weekdays").split(";")[weekday - 1]


def size(size_bytes: float, language: Language) -> str:
    unit, scale = next((each for each in _SIZE_UNITS if size_bytes >= each[1]), _SIZE_UNITS[-1])
    number = round(size_bytes / scale, 1 if size_bytes < 10 * scale else 0)
    return language.say(unit, n=int(number) if number == int(number) else number)


def listed(items: Iterable[str], language: Language) -> str:
    return format_list(list(items), locale=language.locale)


def sentences(parts: Iterable[str], language: Language) -> str:
    return language.say("sentence_joint").join(part[0].upper() + part[1:] for part in parts if part)
