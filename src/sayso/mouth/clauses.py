"""Cutting text that is still arriving into phrases that can be spoken now."""

import re
from collections.abc import Collection
from dataclasses import dataclass

from sayso.engines.voices.protocol import Phrase
from sayso.mouth.speakable import SPAN, speakable

LONGEST_CLAUSE = 240
SHORTEST_HEAD = 3

_CLOSERS = r"""["'”’»)*_]*"""
_MARKS = re.compile(
    rf"(?P<span>{SPAN})"
    rf"|(?P<stop>[.!?…,;:]{{1,9}}{_CLOSERS}(?=\s)|[。！？，；：]{{1,9}}[”’）]*|\n)"
    r"|(?P<gap>(?<=[^\W\d_]) (?=[^\W_]))|."
)
_WORD = re.compile(r"[^\W_]+")


@dataclass(frozen=True)
class Cut:
    phrase: Phrase
    start: int
    end: int


class Clauses:
    def __init__(self, abbreviations: Collection[str]) -> None:
        self.text = ""
        self.ended = False
        self.taken = 0
        self._abbreviations = abbreviations
        self._clause_start = 0

    def take(self, hurry: bool = False, least: bool = False) -> Cut | None:
        """The next whole clause or, in a hurry, as many of its words as are complete: the `least` is one."""
        gap = None
        for mark in _MARKS.finditer(self.text, self.taken):
            if mark.start() - self.taken > LONGEST_CLAUSE:
                return self._cut(gap or mark.start())
            if mark["stop"] and self._ends_clause(mark):
                return self._cut(mark.end())
            if mark["gap"] and mark.start() - self.taken >= SHORTEST_HEAD:
                gap = mark.end()
                if least:
                    return self._cut_words(gap)
        if self.ended and self.taken < len(self.text):
            return self._cut(len(self.text))
        return self._cut_words(gap) if hurry and gap else None

    def ends_within(self, letters: int) -> bool:
        """Whether the next clause does, in a text that has ended."""
        limit = self.taken + letters
        return len(self.text) <= limit or any(mark["stop"] for mark in _MARKS.finditer(self.text, self.taken, limit))

    def _cut_words(self, gap: int) -> Cut:
        return self._cut(gap, _WORD.findall(self.text, gap, gap + LONGEST_CLAUSE)[0])

    def _ends_clause(self, mark: re.Match[str]) -> bool:
        if mark[0] != ".":
            return True
        lead = self.text[max(self._clause_start, mark.start() - 20) : mark.start()]
        word = lead.rpartition(" ")[2].lstrip("(*_\n")
        is_initial = re.fullmatch(r"(?:\w\.)*[^\W\d_I]", word) and (word.isupper() or "." in word)
        is_list_number = lead.strip().isdigit()
        return not (is_initial or is_list_number or word.casefold() in self._abbreviations)

    def _cut(self, end: int, following: str = "") -> Cut:
        before = speakable(self.text[max(self._clause_start, self.taken - LONGEST_CLAUSE) : self.taken])
        cut = Cut(Phrase(speakable(self.text[self.taken : end]), before, following), self.taken, end)
        self.taken = end
        if not following:
            self._clause_start = end
        return cut
