"""A WAV file that is whole after every write, and can be read while it grows."""

import contextlib
import os
import threading
import wave
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from sayso.core.clock import RATE, Samples

HEADER_BYTES, SAMPLE_BYTES = 44, 2
FULL_SCALE = 32767


class Tape:
    def __init__(self, path: Path, channels: int) -> None:
        self.path, self.channels = path, channels
        self.frames = 0
        self._closed = False
        self._grown = threading.Condition()
        self._file = path.open("xb")
        self._wave = wave.Wave_write(self._file)
        self._wave.setparams((channels, SAMPLE_BYTES, RATE, 0, "NONE", ""))
        self.write(np.zeros((0, channels), np.float32))

    def write(self, frames: Samples) -> None:
        self._wave.writeframes((frames.clip(-1, 1) * FULL_SCALE).astype(np.int16).tobytes())
        self._file.flush()
        os.fsync(self._file.fileno())
        with self._grown:
            self.frames += len(frames)
            self._grown.notify_all()

    def close(self) -> None:
        # Only what a failed write left in the buffer can fail here, and that write has said so.
        with contextlib.suppress(OSError), self._grown, self._file:
            self._closed = True
            self._grown.notify_all()
            self._wave.close()

    def follow(self) -> Iterator[Samples]:
        """All its frames, a second at most at a time. It waits for more until the tape is closed."""
        with self.path.open("rb") as file:
            file.seek(HEADER_BYTES)
            position = 0
            while count := min(RATE, self._frames_beyond(position)):
                data = np.frombuffer(file.read(count * self.channels * SAMPLE_BYTES), "<i2")
                yield np.divide(data.reshape(-1, self.channels), FULL_SCALE, dtype=np.float32)
                position += count

    def _frames_beyond(self, position: int) -> int:
        with self._grown:
            self._grown.wait_for(lambda: self._closed or self.frames > position)
            return self.frames - position
