"""A meeting's transcript file. Each line is on the disk when `add` returns, even if that disk has filled up."""

import os
from pathlib import Path

from sayso.core.full_disk import keep_room

# Room set aside for some hours of lines. It is given up a piece at a time, or the sound would take it all.
SPARE_BYTES, PIECE = 1 << 18, 1 << 13


class TranscriptFile:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._file = path.open("xb", buffering=0)
        self._spare = path.with_name(".spare")
        keep_room(self._spare, SPARE_BYTES)

    def add(self, line: str) -> None:
        rest = f"{line}\n".encode(errors="replace")
        while rest:
            try:
                rest = rest[self._file.write(rest) :]
            except OSError:
                if not (spare := self._spare.stat().st_size):
                    raise
                os.truncate(self._spare, max(0, spare - PIECE))
        os.fsync(self._file.fileno())

    def close(self) -> None:
        self._file.close()
        self._spare.unlink(missing_ok=True)
