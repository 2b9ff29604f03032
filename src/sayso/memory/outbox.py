"""Finished turns on their way to the archive. A full disk or a locked database delays them, and loses none.

Turns that have to wait are also written to a file, which any Sayso takes up if this one ends first. So that a full
disk has room for that file, a spare one is made beforehand and written over.
"""

import io
import json
import os
import secrets
import threading
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from sayso.core import folders
from sayso.core.errors import SaysoError
from sayso.core.full_disk import keep_room
from sayso.memory.archive import Archive
from sayso.memory.turn import Turn

PATIENCE_S = 3
SPARE_BYTES = 1 << 19  # about a thousand exchanges


class Outbox:
    def __init__(self) -> None:
        self._archive = Archive(PATIENCE_S)
        self._spare = folders.home() / "unstored.spare"
        self._file = self._spare.with_name(f"unstored-{secrets.token_hex(4)}.jsonl")
        self._lock = threading.RLock()
        self._waiting: list[Turn] = []

    def send(self, turns: Iterable[Turn]) -> str:
        """Returns what the user should be told, which is something only when turns begin to wait."""
        with self._lock:
            already_told = bool(self._waiting)
            self._waiting += turns
            try:
                self.flush()
            except SaysoError as error:
                with suppress(OSError):  # they still wait here
                    self._set_aside()
                return "" if already_told else f"{error} What is said will be stored as soon as that is possible."
            keep_room(self._spare, SPARE_BYTES)
            return ""

    def flush(self) -> None:
        """Stores all that waits, here or in the files of other processes. Raises if it cannot."""
        with self._lock:
            files = sorted(self._file.parent.glob("unstored-*.jsonl"))
            self._archive.add([*(turn for file in files for turn in _read(file)), *self._waiting])
            self._waiting.clear()
            for file in files:
                with suppress(OSError):
                    file.unlink()

    def _set_aside(self) -> None:
        if not self._file.exists() and self._spare.exists():
            self._spare.rename(self._file)
        lines = "".join(json.dumps(turn.record(), ensure_ascii=False) + "\n" for turn in self._waiting)
        _write_over(self._file, lines.encode())


def _write_over(path: Path, content: bytes) -> None:
    """Without emptying the file first, which would give up its room."""
    with open(path, "wb", opener=lambda name, flags: os.open(name, flags & ~os.O_TRUNC, 0o600)) as file:
        file.write(content)


def _read(file: Path) -> list[Turn]:
    from sayso.memory import jsonl

    try:
        *whole_lines, _ = file.read_bytes().split(b"\n")
    except FileNotFoundError:  # another process has just stored them
        return []
    turns = []
    for line in whole_lines:
        with suppress(SaysoError):  # One that a power cut has torn must not hold up every turn from now on.
            turns += jsonl.read(io.BytesIO(line), str(file))
    return turns
