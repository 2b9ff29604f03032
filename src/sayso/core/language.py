"""All that differs between languages, read from one data file each in `sayso/languages`."""

import functools
import re
import tomllib
import unicodedata
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sayso.core import locales

FOLDER = Path(__file__).parents[1] / "languages"
FALLBACK = locales.FALLBACK
HAN = "\u3400-\u9fff"
APPROVALS = ("yes", "confirm")
LONGEST_ANSWER = 24  # words

_NUMBER = r"(?<![\d.,])(\d++(?:[.,]\d++)*+)"
_WORD = re.compile(rf"[{HAN}]|\d+(?:[:.,]\d+)*|[^\W\d_{HAN}]+(?:'[^\W\d_{HAN}]+)?")


@dataclass(frozen=True, eq=False)
class Language:
    code: str
    data: dict[str, Any]

    @property
    def locale(self) -> str:
        """The locale of its messages, for the dates, numbers and units that go into them."""
        return str(self.data["locale"])

    @property
    def is_latin(self) -> bool:
        return re.match(self.data["script"], "a") is not None

    @property
    def says_english(self) -> bool:
        return self.locale == FALLBACK

    def say(self, message: str, **values: object) -> str:
        """One of Sayso's own spoken messages."""
        return self._filled(self.data["messages"][message], **values)

    def as_read(self, text: str) -> str:
        """With words for the signs around numbers that voices skip or misread, by the rules under `[speech]`."""

        def read(reading: str, found: re.Match[str]) -> str:
            count = 0.5 if re.search(r"[.,]\d\d?$", found[1]) else int(re.sub(r"\D", "", found[1])[-9:] or 0)
            return self._filled(reading, found[0], *found.groups(""), n=count)

        if self.code in codes() and any(map(str.isdigit, text)):
            for pattern, reading in self.data["speech"]["readings"]:
                text = re.sub(pattern.replace("NUMBER", _NUMBER), functools.partial(read, reading), text)
        return text

    def words(self, text: str) -> list[str]:
        """Without case, punctuation or variant letters. Each Chinese character counts as a word."""
        return _WORD.findall(self.fold(unicodedata.normalize("NFKC", text).casefold()))

    def fold(self, text: str) -> str:
        """With one spelling for letters that have two, such as ё and е, or 時 and 时. The length stays the same."""
        return (respelled(text, traditional=False) if self.code == "zh" else text).translate(self._variants)

    def means(self, meaning: str, text: str) -> bool:
        """Whether the whole of a short utterance is made of phrases from one list under `[words]`, and courtesies."""
        if meaning in APPROVALS and (re.search("[?？]", text) or self.means("no", text)):
            return False
        words = self.words(text)
        return len(words) <= LONGEST_ANSWER and self._answer(meaning).fullmatch(" ".join(words) + " ") is not None

    @functools.cache  # noqa: B019 (languages live as long as the process)
    def pattern(self, name: str) -> re.Pattern[str]:
        """One of the regular expressions under `[patterns]`. In it, MONTHS stands for any of `names.months`."""
        source = self.data["patterns"][name].replace("\n", "")
        source = re.sub("[A-Z]{4,}", lambda kind: "|".join(self.data["names"][kind[0].lower()].values()), source)
        return re.compile(source, re.IGNORECASE)

    def has(self, pattern: str, text: str) -> bool:
        return self.pattern(pattern).search(text) is not None

    def named(self, kind: str, text: str) -> list[str]:
        """The keys of the entries under `[names.KIND]` that `text` mentions."""
        return [key for key, name in self.data["names"][kind].items() if re.search(name, text, re.IGNORECASE)]

    def _filled(self, template: str, *groups: str, **values: object) -> str:
        from sayso.core.templates import Template  # every command imports this module, and few of them speak

        return Template(self.locale).format(template, *groups, **values)

    @functools.cache  # noqa: B019
    def _answer(self, meaning: str) -> re.Pattern[str]:
        def any_of(phrases: list[str]) -> str:
            # "all right" may be written "allright", but a phrase always ends where a word does.
            return "(?:" + "|".join(" ?".join("".join(self.words(phrase))) + " " for phrase in phrases) + ")"

        meant, courtesy = any_of(self.data["words"][meaning]), any_of(self.data["words"]["courtesy"])
        return re.compile(f"{courtesy}{{0,2}}(?:{meant}{courtesy}{{0,2}}){{1,4}}")

    @functools.cached_property
    def _variants(self) -> dict[int, int]:
        return {ord(pair[0]): ord(pair[1]) for pair in ["’'", *self.data.get("variants", "").split()]}


def language(tag: str) -> Language:
    """By its code, or by the `language` setting. One with no data file borrows English words and messages."""
    return _read(locales.usual(tag).partition("-")[0])


@functools.cache
def _read(code: str) -> Language:
    path = FOLDER / f"{code if code in codes() else FALLBACK}.toml"
    return Language(code, tomllib.loads(path.read_text(encoding="utf-8")))


@functools.cache
def codes() -> tuple[str, ...]:
    """The languages that have a data file."""
    return tuple(sorted(path.stem for path in FOLDER.glob("*.toml")))


def language_of(text: str, usual: str) -> Language:
    """The language that `text` is written in, going by its script: the usual one, unless another's script shows.

    Latin letters count last, since names and file names bring them into every language.
    """
    expected = language(usual)
    fitting = [each for each in (expected, *map(language, codes())) if re.search(each.data["script"], text)]
    found = min(fitting, key=lambda each: each.is_latin, default=expected)
    # Ukrainian is not Russian, and Japanese is not Chinese.
    return expected if expected.code not in codes() and _script(expected.code) == _script(found.code) else found


def main_language(text: str, usual: str) -> Language:
    """That of most of the opening words, for a long text in which other scripts may show too."""
    words = [word for word in _WORD.findall(text[:2000]) if word[0].isalpha()]
    return Counter(language_of(word, usual) for word in words or [""]).most_common(1)[0][0]


def is_unspaced(letter: str) -> bool:
    """Whether it is of a script such as Chinese or Japanese, which has no spaces and a syllable to each letter."""
    return unicodedata.east_asian_width(letter) in ("W", "F")


def join(texts: Iterable[str]) -> str:
    """With spaces, except where the script has none."""
    joined = ""
    for text in filter(None, texts):
        joined += text if not joined or (is_unspaced(joined[-1]) and is_unspaced(text[0])) else f" {text}"
    return joined


def in_users_script(text: str, tag: str) -> str:
    """Sayso's Chinese messages are written in Simplified characters, and some users read Traditional ones."""
    return respelled(text, traditional=True) if locales.usual(tag) == locales.TRADITIONAL else text


def respelled(chinese: str, traditional: bool) -> str:
    """All in one script. OpenCC is shown only the characters, since it refuses the stray bytes of a file name."""
    return re.sub(f"[{HAN}]+", lambda run: _opencc("s2tw" if traditional else "t2s").convert(run[0]), chinese)


@functools.cache
def _opencc(conversion: str) -> Any:
    from opencc import OpenCC

    return OpenCC(conversion)


def _script(code: str) -> str:
    script, _ = locales.likely_locale(code)
    return "Hans" if script in ("Hant", "Jpan") else script
