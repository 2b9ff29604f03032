"""The place that a question about the time or the weather names."""

import re

from sayso.core.language import Language
from sayso.core.templates import spell
from sayso.mind.parsing.plain import captured


def take_place(text: str, language: Language) -> tuple[str | None, str]:
    at = 0
    while found := language.pattern("place").search(text, at):
        place = captured(found)
        if place and not language.has("not_place", name := language.pattern("zone_word").sub("", place)):
            # `plain` took the 三 of 三亚 for a number.
            name = re.sub(r"\d{1,3}", lambda digits: spell(int(digits[0]), "numbering", language.locale), name)
            return name, text.replace(place, " ", 1)
        at = found.start() + 1
    return None, text
