"""Cutting text into passages, and finding those that answer a question. Pages and documents share it."""

import re
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import groupby

from sayso.core.language import language_of
from sayso.memory.words import UNSPACED, stem, stems, words

LENGTH = 700  # bytes of UTF-8, which hold about as much meaning in any script
_SENTENCE_END = re.compile(r"(?<=[.!?;]\s)|(?<=[。！？；\n])")
_PIECE = re.compile(rf".{{1,{LENGTH // 2}}}\s|.{{1,{LENGTH // 2}}}", re.DOTALL)
_CONTROLS = re.compile("\x1b\\[[0-9;]*m|[\0-\x08\x0e-\x1f\x7f-\x9f\xad\ufeff\ufffe]")
_UNSPACED = re.compile(f"[{UNSPACED}]")


@dataclass(frozen=True)
class Passage:
    text: str
    page: int | None = None
    heading: str = ""
    line: int | None = None


def one_line(text: str) -> str:
    """Also without control characters, which could drive a terminal."""
    return " ".join(_CONTROLS.sub("", text).split())


def cut(paragraphs: Iterable[Passage]) -> Iterator[Passage]:
    """Whole sentences of one page and heading. Each repeats a short last sentence of the one before, for context."""
    for _, section in groupby(paragraphs, lambda paragraph: (paragraph.page, paragraph.heading)):
        held: list[tuple[str, Passage]] = []
        size = 0
        for paragraph in section:
            for sentence in _sentences(paragraph.text):
                if held and size + len(sentence.encode()) > LENGTH:
                    yield _joined(held)
                    held = held[-1:] if len(held) > 1 and len(held[-1][0].encode()) < LENGTH / 4 else []
                    size = sum(len(text.encode()) for text, _ in held)
                held.append((sentence, paragraph))
                size += len(sentence.encode())
        if held:
            yield _joined(held)


def _sentences(paragraph: str) -> Iterator[str]:
    for sentence in _SENTENCE_END.split(f"{one_line(paragraph)}\n"):
        if len(sentence) > LENGTH:
            yield from _PIECE.findall(sentence)
        elif sentence.strip():
            yield sentence


def _joined(held: Sequence[tuple[str, Passage]]) -> Passage:
    return replace(held[0][1], text="".join(text for text, _ in held).strip())


def sought(question: str) -> set[str]:
    """The stems that a question is about, without those that only ask."""
    asking = " ".join(language_of(question, "en").data["words"]["asking"]).split()
    unspaced = "|".join(sorted(filter(_UNSPACED.match, asking), key=len, reverse=True)) or "(?!)"
    return {stem(word) for word in words(re.sub(unspaced, " ", question)) if word not in asking}


def index(database: sqlite3.Connection, passages: Iterable[Passage]) -> None:
    database.execute("CREATE TABLE passages (text, page, heading, line)")
    database.execute("CREATE VIRTUAL TABLE terms USING fts5(stems, content='', tokenize='ascii')")
    for passage in passages:
        row = database.execute("INSERT INTO passages VALUES (:text, :page, :heading, :line)", vars(passage)).lastrowid
        terms = " ".join(map(stem, words(f"{passage.heading} {passage.text}")))
        database.execute("INSERT INTO terms (rowid, stems) VALUES (?, ?)", (row, terms))


def best_rows(database: sqlite3.Connection, terms: set[str], top: int) -> list[int]:
    """By BM25. Rows count from 1, in the order of indexing."""
    query = "SELECT rowid FROM terms WHERE terms MATCH ? ORDER BY rank LIMIT ?"
    any_term = " OR ".join(f'"{term}"' for term in sorted(terms))
    return [row for (row,) in database.execute(query, (any_term, top))] if terms else []


def best_first(passages: Sequence[Passage], terms: set[str]) -> list[int]:
    """The positions of those that hold any term. Among so few, the number of terms says more than BM25 does."""
    with closing(sqlite3.connect(":memory:")) as database:
        index(database, passages)
        ranked = [row - 1 for row in best_rows(database, terms, len(passages))]
    return sorted(ranked, key=lambda at: -len(terms & stems(f"{passages[at].heading} {passages[at].text}")))
