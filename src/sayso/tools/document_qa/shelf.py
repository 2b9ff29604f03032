"""Keeping an index of each document that was read, so that the next question is quick."""

import hashlib
import json
import os
import sqlite3
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from sayso.core import folders
from sayso.guard import Context
from sayso.guard.children import plain_environment, run_child
from sayso.tools._problem import Problem

FORMAT = 1
MAX_BYTES = 200_000_000
KEEP_S = 7 * 86_400
TIMEOUT_S = 180


@dataclass(frozen=True)
class Document:
    path: str
    index: Path
    blank_pages: int


@contextmanager
def shelved(paths: Sequence[str], context: Context) -> Iterator[tuple[list[Document], dict[str, Problem]]]:
    """The documents that could be read, and what is wrong with the others."""
    shelf = folders.made_home() / "documents"
    shelf.mkdir(mode=0o700, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=shelf) as scratch:
        indexes = {path: shelf / _index_name(path) for path in paths}
        unread = [path for path in paths if _opened(path, indexes[path]) is None]
        problems = _read({path: Path(scratch, indexes[path].name) for path in unread}, scratch, context)
        for path in set(unread) - set(problems):
            made = Path(scratch, indexes[path].name)
            for earlier in shelf.glob(f"{made.name.partition('-')[0]}-*"):
                earlier.unlink(missing_ok=True)
            indexes[path] = made if context.settings.memory.private else made.replace(indexes[path])
        try:
            yield [document for path in paths if (document := _opened(path, indexes[path]))], problems
        finally:
            _trim(shelf)


def _index_name(path: str) -> str:
    status = os.stat(path)
    version = (FORMAT, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
    return "-".join(hashlib.sha256(ascii(part).encode()).hexdigest()[:24] for part in (path, version))


def _opened(path: str, index: Path) -> Document | None:
    with suppress(FileNotFoundError, sqlite3.DatabaseError):
        os.utime(index)
        with closing(sqlite3.connect(index)) as database:
            return Document(path, index, *database.execute("SELECT blank_pages FROM document").fetchone())
    return None


def _read(jobs: dict[str, Path], scratch: str, context: Context) -> dict[str, Problem]:
    """In a child, since PDFium is not thread-safe, cannot be interrupted, and may crash on a broken file."""
    problems, left = {}, list(jobs)

    def finished(line: str) -> None:
        path = left.pop(0)
        if problem := json.loads(line):
            problems[path] = Problem(problem, name=os.path.basename(path))
        context.progress(len(jobs) - len(left), len(jobs), f"Read {os.path.basename(path)}")

    while left:
        (orders := Path(scratch, "orders.json")).write_text(json.dumps({path: str(jobs[path]) for path in left}))
        environment = plain_environment() | {"PYTHONPATH": os.environ.get("PYTHONPATH", "")}
        command = [sys.executable, "-P", "-m", "sayso.tools.document_qa.indexing", str(orders)]
        run_child(command, context, environment=environment, timeout_s=TIMEOUT_S, on_line=finished)
        if left:
            finished('"document_broken"')
    return problems


def _trim(shelf: Path) -> None:
    """The least recently used go first."""
    room = MAX_BYTES
    with suppress(OSError):  # Another process is using or trimming them.
        held = [(file.stat(), file) for file in shelf.rglob("*") if file.is_file()]
        for status, file in sorted(held, key=lambda each: -each[0].st_mtime):
            room -= status.st_size
            if room < 0 or status.st_mtime < time.time() - KEEP_S:
                file.unlink()
