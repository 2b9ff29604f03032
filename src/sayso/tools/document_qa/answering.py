"""Choosing the passages to quote."""

import os
import sqlite3
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from typing import Any

from sayso.core.errors import SaysoError
from sayso.tools._passages import Passage, best_first, best_rows
from sayso.tools.document_qa.shelf import Document


@dataclass(frozen=True)
class Quote:
    path: str
    passage: Passage

    @property
    def source(self) -> str:
        page, heading, line = self.passage.page, self.passage.heading, self.passage.line
        places = (page and f"page {page}", heading and f'"{heading}"', line and f"line {line}")
        return ", ".join([os.path.basename(self.path), *(place for place in places if place)])

    def record(self) -> dict[str, Any]:
        return {"file": self.path} | {name: value for name, value in vars(self.passage).items() if value}


def answer(documents: Sequence[Document], terms: set[str], page: int | None, top: int) -> tuple[list[Quote], bool]:
    """The quotes, and whether they are what was asked for rather than a sample."""
    found: list[Quote] = []
    sample: list[Quote] = []
    for document in documents:
        with closing(sqlite3.connect(document.index)) as database:
            (count,) = database.execute("SELECT max(rowid) FROM passages").fetchone()
            if page:
                rows = [row for (row,) in database.execute("SELECT rowid FROM passages WHERE page = ?", [page])]
            else:
                rows = best_rows(database, terms, top)
            found += _quotes(document, database, rows)
            share = max(top // len(documents), 1)
            sample += _quotes(document, database, sorted({1 + at * count // share for at in range(share)}))
    if page:
        if not found:
            raise SaysoError(f"There is no page {page} with text on it.")
        return found[: 5 * top], True
    if len(documents) > 1:  # Scores from different indexes cannot be compared.
        found = [found[at] for at in best_first([quote.passage for quote in found], terms)]
    # Spare room goes to the sample, so a short document is given whole, whatever its wording.
    filling = sample if not found or (len(documents) == 1 and count <= top) else []
    return list(dict.fromkeys(found + filling))[:top], bool(found or not terms)


def _quotes(document: Document, database: sqlite3.Connection, rows: Sequence[int]) -> list[Quote]:
    query = "SELECT text, page, heading, line FROM passages WHERE rowid = ?"
    return [Quote(document.path, Passage(*database.execute(query, [row]).fetchone())) for row in rows]
