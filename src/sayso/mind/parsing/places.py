"""The place that a question about the time or the weather names. It may be sent to a geocoder, so doubt matters."""

import re
from dataclasses import dataclass

from sayso.core.language import Language
from sayso.core.places import known_zone
from sayso.core.templates import spell
from sayso.mind.parsing.plain import captured


@dataclass(frozen=True)
class Place:
    name: str
    sure: bool


def take_place(text: str, as_said: str, language: Language) -> tuple[Place | None, str]:
    """What follows "in" is a place. After "for" it may as well be running, and it takes a capital to tell."""
    at = 0
    while found := language.pattern("place").search(text, at):
        words = captured(found)
        if words and not language.has("not_place", name := language.pattern("zone_word").sub("", words)):
            # `plain` took the 三 of 三亚 for a number.
            name = re.sub(r"\d{1,3}", lambda digits: spell(int(digits[0]), "numbering", language.locale), name)
            sure = language.has("surely_place", found[0]) or bool(known_zone(name)) or _has_capital(name, as_said)
            if sure is not False:
                return Place(name, bool(sure)), text.replace(words, " ", 1)
        at = found.start() + 1
    return None, text


def _has_capital(name: str, as_said: str) -> bool | None:
    """None where that tells nothing: at the start of the sentence, or if it is all in one case."""
    found = re.search(rf"\b{re.escape(name.partition(' ')[0])}\b", as_said, re.IGNORECASE)
    return found[0][0].isupper() if found and found.start() and not (as_said.islower() or as_said.isupper()) else None
