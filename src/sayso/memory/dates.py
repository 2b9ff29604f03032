"""Finds the days that a question speaks of: "last Tuesday", "in May", 上周二, "два дня назад".

Phrases come from the Unicode locale data and from `[dates]` in the language's file. They and the question are brought
to one plain form (spaced, stemmed, numbers as digits), so that inflections and spelled-out numbers match.
"""

import calendar
import contextlib
import functools
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date, timedelta

import babel
from unicode_rbnf import FormatPurpose, RbnfEngine

from sayso.core.language import codes, language
from sayso.memory.words import UNSPACED, stem

Span = tuple[date, date]  # the first day and the last

YEARS_BACK = 10
UNITS = ("day", "week", "month", "year")
WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")

_TOKEN = re.compile(rf"(\d{{1,9}})(?:-?[^\W\d{UNSPACED}]{{1,2}}\b)?|[{UNSPACED}]|[^\W\d_{UNSPACED}]+")
_YEAR = r"(?P<year>(?:19|20)\d\d)"
_DAY = r"(?P<day>[12]\d|3[01]|[1-9])"


@dataclass(frozen=True)
class Mention:
    spans: tuple[Span, ...]  # two where the words can mean either
    rest: str  # the question without them
    yearly: bool = False  # no year was named: the spans are of one year after another, going back


def mention(text: str, usual: str, today: date) -> Mention | None:
    return next(filter(None, (known.find(text, today) for known in _calendars(text, usual))), None)


def time_words(text: str, usual: str) -> set[str]:
    """Stems such as "yesterday", "week" and "Friday", in the language of this text."""
    return {word for known in _calendars(text, usual) for word in known.time_words}


def _calendars(text: str, usual: str) -> "Iterator[_Calendar]":
    """A language that has a file is understood whatever the setting is, when the text is in its script."""
    written_in = [code for code in codes() if re.search(language(code).data["script"], text)]
    return filter(None, map(_calendar, dict.fromkeys([*written_in, usual])))


@functools.cache
def _calendar(code: str) -> "_Calendar | None":
    return _Calendar(code) if babel.localedata.exists(code) else None


class _Calendar:
    def __init__(self, code: str) -> None:
        locale = babel.Locale.parse(code)
        fields = locale._data["date_fields"]  # Babel formats with these, but has no accessor for them
        self._numbers = dict(_number_words(code))
        self._months = self._names(locale.months, "wide")
        self._short_months = self._names(locale.months, "abbreviated") | self._months
        # "Sat" and "sun" are words, and 周六 is only ever a day.
        short_days = {name: day for name, day in self._names(locale.days, "abbreviated").items() if " " in name}
        self._weekdays = self._names(locale.days, "wide") | short_days
        day_names = [*locale.days["format"]["wide"].items(), *locale.days["format"]["abbreviated"].items()]
        said_days = {name: day for day, name in day_names if self._plain(name) in self._weekdays}
        relative = dict(_relative_phrases(code, said_days))
        self._relative = {self._plain(phrase): meaning for phrase, meaning in relative.items()}
        self._ago = {
            self._plain(pattern.format("0")).replace("0", r"(?P<count>\w+)"): unit
            for unit in UNITS
            for pattern in fields[unit]["past"].values()
        }
        self.time_words = {stem(phrase.split()[-1].casefold()) for phrase in relative}
        self._capitalises_months = locale.months["format"]["wide"][5].istitle()
        month = f"(?P<month>{_any_of(self._short_months)})"
        self._dates = [
            rf"{_YEAR} (?P<month>1[0-2]|[1-9]) {_DAY}",
            rf"{_YEAR} \w {month}(?: {_DAY}(?: [日号])?)?",
            rf"{_DAY} (?:[a-z]{{2}} )?{month}(?: {_YEAR})?",
            rf"{month} (?:[a-z]{{3}} )?{_DAY}(?: [日号])?(?: {_YEAR})?",
            rf"{month} (?:[a-z]{{2}} )?{_YEAR}",
        ]

    def find(self, text: str, today: date) -> Mention | None:
        tokens = self._tokens(text)
        plain = " ".join(token for token, _, _ in tokens)

        def search(pattern: str) -> re.Match[str] | None:
            return re.search(rf"\b(?:{pattern})\b", plain)

        def place(match: re.Match[str]) -> tuple[int, int]:
            return tokens[plain.count(" ", 0, match.start())][1], tokens[plain.count(" ", 0, match.end())][2]

        def found(match: re.Match[str], *spans: Span) -> Mention:
            start, end = place(match)
            return Mention(spans, text[:start] + text[end:])

        for pattern in self._dates:
            if (match := search(pattern)) and (spans := self._date(match.groupdict(), today)):
                return replace(found(match, *spans), yearly=len(spans) > 1)
        for pattern, unit in self._ago.items():
            if match := search(pattern):
                # "A week ago" and "a few days ago" are vague.
                least, most = (min(int(match["count"]), 1000),) * 2 if match["count"].isdecimal() else (1, 4)
                return found(match, (_span(unit, -most, today)[0], _span(unit, -least, today)[1]))
        if match := search(_any_of(self._relative)):
            unit, steps = self._relative[match[0]]
            spans = (_span(unit, steps, today),)
            # On a Friday, "last Tuesday" is three days ago to some and ten to others. 上周二 names its week.
            if unit in WEEKDAYS and steps == -1 and self._relative.get(match[0].rpartition(" ")[0]) != ("week", -1):
                spans += (_latest(WEEKDAYS.index(unit), today),)
            return found(match, *dict.fromkeys(spans))
        if match := search(_any_of(self._weekdays)):
            return Mention((_latest(self._weekdays[match[0]], today),), text)
        if match := search(_any_of(self._months)):
            start, end = place(match)
            is_verb = self._capitalises_months and text[end:].strip(" .?!") and (not start or text[start].islower())
            if not is_verb:  # "May I", "it may rain"
                return Mention(self._date({"month": match[0]}, today), text, yearly=True)
        if match := search(_YEAR):
            return Mention((_span("year", int(match[0]) - today.year, today),), text)
        return None

    def _date(self, parts: dict[str, str], today: date) -> tuple[Span, ...]:
        month = self._short_months.get(parts["month"]) or int(parts["month"])
        day = int(parts.get("day") or 1)
        latest = today.year - ((month, day) > (today.month, today.day))
        years = [int(parts["year"])] if parts.get("year") else range(latest, latest - YEARS_BACK, -1)
        return tuple(
            (date(year, month, day), date(year, month, day if parts.get("day") else days))
            for year in years
            if day <= (days := calendar.monthrange(year, month)[1])
        )

    def _names(self, table: babel.localedata.LocaleDataDict, width: str) -> dict[str, int]:
        return {self._plain(name): key for use in ("format", "stand-alone") for key, name in table[use][width].items()}

    def _plain(self, text: str) -> str:
        return " ".join(token for token, _, _ in self._tokens(text))

    def _tokens(self, text: str) -> list[tuple[str, int, int]]:
        """Each token in plain form, with where it starts and ends in the text."""
        matches, tokens = list(_TOKEN.finditer(text)), []
        while matches:
            spelled = (tuple(match[0].casefold() for match in matches[:length]) for length in (3, 2, 1))
            number = next((words for words in spelled if words in self._numbers), ())
            word = matches[0][0].casefold()
            if number or matches[0][1]:
                word = str(self._numbers[number] if number else int(matches[0][1]))
            last = max(1, len(number)) - 1
            tokens.append((word if word.isascii() else stem(word), matches[0].start(), matches[last].end()))
            del matches[: last + 1]
        return tokens


def _relative_phrases(code: str, weekdays: dict[str, int]) -> Iterator[tuple[str, tuple[str, int]]]:
    """Each with its unit and its steps from now. Babel leaves these out of the locale data."""
    for unit, phrases in language(code).data["dates"].items() if code in codes() else ():
        for steps, phrase in phrases.items():
            if unit == "weekday":
                yield from ((phrase.format(name), (WEEKDAYS[day], int(steps))) for name, day in weekdays.items())
            else:
                yield phrase, (unit, int(steps))


def _number_words(code: str) -> Iterator[tuple[tuple[str, ...], int]]:
    for purpose in (FormatPurpose.CARDINAL, FormatPurpose.ORDINAL):
        with contextlib.suppress(ValueError):  # this language has no rules for spelling them
            engine = RbnfEngine.for_language(code)
            for number in range(1, 32):
                for spelling in engine.format_number(number, purpose).text_by_ruleset.values():
                    yield tuple(match[0] for match in _TOKEN.finditer(spelling.casefold())), number


def _any_of(phrases: dict[str, int] | dict[str, tuple[str, int]]) -> str:
    return "|".join(sorted(phrases, key=len, reverse=True)) or "(?!)"


def _latest(weekday: int, today: date) -> Span:
    day = today - timedelta((today.weekday() - weekday - 1) % 7 + 1)
    return day, day


def _span(unit: str, steps: int, today: date) -> Span:
    """The calendar day, week, month, year or weekday that is `steps` from today's."""
    monday = today + timedelta(7 * steps - today.weekday())
    match unit:
        case "day":
            return (today + timedelta(steps),) * 2
        case "week":
            return monday, monday + timedelta(6)
        case "month":
            year, month = divmod(today.year * 12 + today.month - 1 + steps, 12)
            return date(year, month + 1, 1), date(year, month + 1, calendar.monthrange(year, month + 1)[1])
        case "year":
            return date(today.year + steps, 1, 1), date(today.year + steps, 12, 31)
        case _:
            return (monday + timedelta(WEEKDAYS.index(unit)),) * 2
