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
from sayso.core.errors import SaysoError
from sayso.guard import Context
from sayso.guard.children import plain_environment, run_child

FORMAT = 3
MAX_BYTES = 200_000_000
KEEP_S = 7 * 86_400
TIMEOUT_S = 180


@dataclass(frozen=True)
class Document:
    path: str
    index: Path
    blank_pages: int = 0
    problem: str | None = None  # the message that says why it could not be read


@contextmanager
def shelved(paths: Sequence[str], context: Context) -> Iterator[list[Document]]:
    shelf = folders.made_home() / "documents"
    shelf.mkdir(mode=0o700, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=shelf) as scratch:
        names = {path: _index_name(path) for path in paths}
        documents = {path: _opened(path, shelf / names[path]) for path in paths}
        jobs = {path: Path(scratch, names[path]) for path in paths if not documents[path]}
        problems = _read(jobs, Path(scratch, "orders.json"), context)
        for path, made in jobs.items():
            for earlier in shelf.glob(f"{made.name.partition('-')[0]}-*"):
                earlier.unlink(missing_ok=True)
            if path in problems:
                documents[path] = Document(path, made, problem=problems[path])
            else:
                documents[path] = _opened(
                    path, made if context.settings.memory.private else made.replace(shelf / made.name)
                )
        try:
            yield [document for document in documents.values() if document]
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
            return Document(path, index, *database.execute("SELECT blank_pages, problem FROM document").fetchone())
    return None


def _read(jobs: dict[str, Path], orders: Path, context: Context) -> dict[str, str]:
    """In a child, since PDFium is not thread-safe, cannot be interrupted, and may crash on a broken file."""
    problems, left = {}, list(jobs)

    def finished(line: str) -> None:
        path = left.pop(0)
        if not json.loads(line):
            problems[path] = "document_unopened"
        context.progress(len(jobs) - len(left), len(jobs), f"Read {os.path.basename(path)}")

    command = [sys.executable, "-P", "-m", "sayso.tools.document_qa.indexing", str(orders)]
    environment = plain_environment() | {"PYTHONPATH": os.environ.get("PYTHONPATH", "")}
    while left:
        orders.write_text(json.dumps({path: str(jobs[path]) for path in left}))
        child = run_child(command, context, environment=environment, timeout_s=TIMEOUT_S, on_line=finished)
        if left and child.status == 1:  # Python's own error, such as a full disk, and not a crash.
            raise SaysoError(f"Reading {left[0]} failed. {child.stderr.strip().rpartition(os.linesep)[2]}")
        if left:
            problems[left.pop(0)] = "document_broken"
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
