"""The place that a question about the time or the weather names. It may be sent to a geocoder, so doubt matters."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from sayso.core.language import Language
from sayso.core.places import known_zone
from sayso.core.templates import spell
from sayso.mind.parsing.plain import captured


@dataclass(frozen=True)
class Place:
    name: str
    kind: Literal["place", "name", "words"]
    """How much is known. A "name" may be a person's, and "words" may be anything."""


def take_place(text: str, as_said: str, language: Language) -> tuple[Place | None, str]:
    """The first that is surely a place, or else the first that may be."""
    doubtful = None
    for place, words in _candidates(text, as_said, language):
        taken = place, text.replace(words, " ", 1)
        if place.kind == "place":
            return taken
        doubtful = doubtful or taken
    return doubtful or (None, text)


def _candidates(text: str, as_said: str, language: Language) -> Iterator[tuple[Place, str]]:
    """What follows "in" is a place. After "at" it takes a capital to tell, and after "for" that may be Sarah's."""
    at = 0
    while found := language.pattern("place").search(text, at):
        at, words = found.start() + 1, captured(found)
        if not words or language.has("not_place", name := language.pattern("zone_word").sub("", words)):
            continue
        # `plain` took the 三 of 三亚 for a number.
        name = re.sub(r"\d{1,3}", lambda digits: spell(int(digits[0]), "numbering", language.locale), name)
        if known_zone(name):
            yield Place(name, "place"), words
        elif is_name := language.has("surely_place", found[0]) or _has_capital(name, as_said):
            yield Place(name, "name" if language.has("maybe_person", found[0]) else "place"), words
        elif is_name is None:
            yield Place(name, "words"), words


def _has_capital(name: str, as_said: str) -> bool | None:
    """None where that tells nothing: at the start of the sentence, or if it is all in one case."""
    found = re.search(rf"\b{re.escape(name.partition(' ')[0])}\b", as_said, re.IGNORECASE)
    return found[0][0].isupper() if found and found.start() and not (as_said.islower() or as_said.isupper()) else None
