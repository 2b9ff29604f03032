"""The child process that reads documents into indexes. It prints a line for each: null, or the problem's name."""

import json
import os
import sqlite3
import sys
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from sayso.guard.disk import open_to_read
from sayso.tools._passages import Passage, cut, index
from sayso.tools.document_qa.formats import MAX_TEXT, Unreadable, paragraphs


def build(path: str, target: str) -> None:
    pages: dict[int | None, bool] = {}  # whether each has text

    def counted() -> Iterator[Passage]:
        size = 0
        for paragraph in paragraphs(file, os.path.splitext(path)[1].lower()):
            if (size := size + len(paragraph.text)) > MAX_TEXT:
                raise Unreadable("document_too_large")
            pages[paragraph.page] = pages.get(paragraph.page) or bool(paragraph.text.strip())
            yield paragraph

    Path(target).unlink(missing_ok=True)
    Path(target).touch(0o600)
    with open_to_read(path) as file, closing(sqlite3.connect(target)) as database, database:
        index(database, cut(counted()))
        is_pdf = path.lower().endswith(".pdf")
        if not database.execute("SELECT 1 FROM passages").fetchone():
            raise Unreadable("document_scanned" if is_pdf and pages else "document_empty")
        database.execute("CREATE TABLE document (blank_pages)")
        database.execute("INSERT INTO document VALUES (?)", [list(pages.values()).count(False) if is_pdf else 0])


def main(orders: str) -> None:
    for path, target in json.loads(Path(orders).read_text()).items():
        problem = None
        try:
            build(path, target)
        except Unreadable as unreadable:
            problem = str(unreadable)
        except OSError:
            problem = "document_unopened"
        print(json.dumps(problem), flush=True)


if __name__ == "__main__":
    main(sys.argv[1])
