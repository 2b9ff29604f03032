"""Lengths of time: "an hour and a half", "一个半小时", "полтора часа"."""

from dataclasses import dataclass
from re import Match

from sayso.core.language import Language
from sayso.mind.parsing.plain import without

SECONDS_IN = {"weeks": 7 * 86400, "days": 86400, "hours": 3600, "minutes": 60, "seconds": 1}


@dataclass(frozen=True)
class Length:
    seconds: int
    start: int
    end: int


def take_lengths(text: str, language: Language, with_days: bool = False) -> tuple[list[Length], str]:
    """Parts that follow each other from large to small, as in "1 hour and 5 minutes", make one length."""
    lengths: list[Length] = []
    last_unit = 0
    patterns = ("length", "length_in_days") if with_days else ("length",)
    for part in sorted((part for name in patterns for part in language.pattern(name).finditer(text)), key=Match.start):
        unit = next(seconds for name, seconds in SECONDS_IN.items() if part.groupdict().get(name))
        seconds, start = round(float(part["number"][:12]) * unit), part.start()
        if unit < last_unit and language.pattern("length_joint").fullmatch(text, lengths[-1].end, start):
            larger = lengths.pop()
            seconds, start = larger.seconds + seconds, larger.start
        lengths.append(Length(seconds, start, part.end()))
        last_unit = unit
    for length in reversed(lengths):
        text = without(text, length.start, length.end)
    return lengths, text
