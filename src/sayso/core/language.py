"""All that differs between languages, read from one data file each in `sayso/languages`."""

import functools
import locale
import os
import re
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

FOLDER = Path(__file__).parents[1] / "languages"


@dataclass(frozen=True)
class Language:
    code: str
    data: dict[str, Any]

    def say(self, message: str, **values: object) -> str:
        """One of Sayso's own spoken messages."""
        return str(self.data["messages"][message]).format(**values)

    def means(self, meaning: str, text: str) -> bool:
        """Whether the whole of a short utterance is made of phrases from one list under `[words]`."""
        phrases = "|".join(re.escape(_letters(phrase)) for phrase in self.data["words"][meaning])
        return re.fullmatch(f"(?:{phrases}){{1,4}}", _letters(text)) is not None


def _letters(text: str) -> str:
    return re.sub(r"[\W_]", "", text.casefold())


@functools.cache
def language(code: str) -> Language:
    """A language with no data file of its own borrows English words and messages."""
    path = FOLDER / f"{code}.toml"
    return Language(code, tomllib.loads((path if path.exists() else FOLDER / "en.toml").read_text(encoding="utf-8")))


def system_language() -> str:
    name = os.environ.get("LC_ALL") or os.environ.get("LANG") or locale.getlocale()[0] or ""
    match = re.match("([a-z]{2,3})(?:_|$)", name)
    return match[1] if match else "en"
