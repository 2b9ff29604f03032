"""What the readers of parameters take and give."""

import re
from dataclasses import dataclass
from datetime import datetime

from sayso.core.language import Language
from sayso.mind.parsing.plain import plain, unclosed
from sayso.mind.router.decisions import Params


@dataclass(frozen=True)
class Request:
    text: str
    plain: str
    language: Language
    now: datetime

    @classmethod
    def of(cls, text: str, language: Language, now: datetime) -> "Request":
        for misheard, meant in language.data.get("misheard", ()):
            text = re.sub(misheard, meant, text, flags=re.IGNORECASE)
        return cls(unclosed(text), plain(text, language), language, now)

    def has(self, pattern: str) -> bool:
        return self.language.has(pattern, self.plain)


@dataclass(frozen=True)
class Reading:
    params: Params
    rest: str | None = None  # The words that gave no parameter. None where any words may be one.
    instant: bool = False  # The tool answers at once.
    doubtful: bool = False  # Its place may be a person.


def given(**params: object) -> Params:
    """Leaves the rest to the tool's defaults."""
    return {name: value for name, value in params.items() if value is not None and value is not False}
