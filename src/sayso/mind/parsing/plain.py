"""One way to write each thing that people say in many ways."""

import functools
import re

from sayso.core.language import HAN, Language
from sayso.core.templates import spell

# Others are read as several numbers, and a request with a number left over counts as not understood.
CARDINALS = (*range(400), *range(400, 1001, 100))
ORDINALS = range(1, 32)
LONGEST_NUMBER = 5  # words

_SPACE_BESIDE_HAN = re.compile(f"(?<=[{HAN}]) | (?=[{HAN}])")


def plain(text: str, language: Language) -> str:
    """Lower case, no punctuation, numbers in digits, and idioms such as "half an hour" rewritten."""
    words, numbers = tuple(language.words(text)), _numbers(language)
    read, at = [], 0
    while at < len(words):
        length = next((n for n in range(LONGEST_NUMBER, 1, -1) if words[at : at + n] in numbers), 1)
        read.append(numbers.get(words[at : at + length], words[at]))
        at += length
    text = re.sub(r"(?<=\d),(?=\d{3}\b)", "", " ".join(read)).replace(",", ".")
    text = _SPACE_BESIDE_HAN.sub("", text)
    for idiom, meaning in language.data["numbers"]["rewrites"]:
        text = re.sub(idiom, meaning, text)
    return text


def unclosed(text: str) -> str:
    return text.strip().rstrip(".,!?;。，！？").strip()


def without(text: str, start: int, end: int) -> str:
    return f"{text[:start].rstrip()} {text[end:].lstrip()}".strip()


def captured(found: re.Match[str] | None) -> str | None:
    """The text of whichever named group took part in a match."""
    return next(filter(None, found.groupdict().values()), None) if found else None


@functools.cache
def _numbers(language: Language) -> dict[tuple[str, ...], str]:
    def spelled(number: int, rules: str) -> tuple[str, ...]:
        return tuple(language.words(spell(number, rules, language.locale)))

    table = language.data["numbers"]
    return {spelled(n, rules): table["ordinal"].format(n) for rules in table["ordinals"] for n in ORDINALS} | {
        spelled(n, rules): str(n) for rules in table["cardinals"] for n in CARDINALS
    }
