"""The child process that reads documents into indexes. It prints a line for each: whether the file could be opened."""

import json
import os
import sqlite3
import sys
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import BinaryIO

from sayso.guard.disk import open_to_read
from sayso.tools._passages import Passage, cut, index
from sayso.tools.document_qa.formats import MAX_TEXT, Unreadable, paragraphs


def build(path: str, target: Path) -> None:
    """A document that cannot be read gets an index too, which says why, so that it is not tried again."""
    target.touch(0o600)
    with open_to_read(path) as file, closing(sqlite3.connect(target)) as database, database:
        try:
            blank_pages, problem = _fill(database, file, os.path.splitext(path)[1].lower()), None
        except Unreadable as unreadable:
            database.rollback()
            blank_pages, problem = 0, str(unreadable)
        database.execute("CREATE TABLE document (blank_pages, problem)")
        database.execute("INSERT INTO document VALUES (?, ?)", (blank_pages, problem))


def _fill(database: sqlite3.Connection, file: BinaryIO, suffix: str) -> int:
    """Returns how many of a PDF's pages have no text."""
    blank_pages = 0

    def counted() -> Iterator[Passage]:
        nonlocal blank_pages
        size = 0
        for paragraph in paragraphs(file, suffix):
            if (size := size + len(paragraph.text)) > MAX_TEXT:
                raise Unreadable("document_too_large")
            blank_pages += suffix == ".pdf" and not paragraph.text.strip()
            yield paragraph

    index(database, cut(counted()))
    if not database.execute("SELECT 1 FROM passages").fetchone():
        raise Unreadable("document_scanned" if blank_pages else "document_empty")
    return blank_pages


def main(orders: str) -> None:
    for path, target in json.loads(Path(orders).read_text()).items():
        try:
            build(path, Path(target))
        except OSError:
            print("false", flush=True)
        else:
            print("true", flush=True)


if __name__ == "__main__":
    main(sys.argv[1])
