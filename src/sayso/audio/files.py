"""Audio files of any common format, as 16 kHz mono."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
import soundfile
import soxr

from sayso.core.clock import RATE, Samples
from sayso.core.errors import SaysoError

READ_FRAMES = 1 << 16


def read(path: Path) -> Iterator[Samples]:
    """The file's sound in pieces, so that its length does not matter."""
    with path.open("rb") as stream:
        try:
            with soundfile.SoundFile(stream) as file:
                resampler = soxr.ResampleStream(file.samplerate, RATE, 1)
                while len(frames := file.read(READ_FRAMES, "float32", always_2d=True)):
                    yield resampler.resample_chunk(np.nan_to_num(frames.mean(axis=1)))
                if not file.tell():
                    raise SaysoError(f"{path} holds no audio.")
                yield resampler.resample_chunk(np.zeros(0, np.float32), last=True)
        except soundfile.LibsndfileError as error:
            cause = error.error_string if path.stat().st_size else "The file is empty."
            raise SaysoError(f"Cannot read {path} as WAV, FLAC, MP3 or Ogg: {cause}") from None


def create(path: Path, rate: int) -> soundfile.SoundFile:
    """A mono file to write to, in the format that its name ends in."""
    try:
        return soundfile.SoundFile(path, "w", rate, channels=1)
    except TypeError:
        raise SaysoError(f"Cannot write {path}: its name must end in .wav, .flac, .mp3 or .ogg.") from None
    except soundfile.LibsndfileError as error:
        cause = error.error_string if path.parent.is_dir() else "There is no such folder."
        raise SaysoError(f"Cannot write {path}: {cause}") from None


def in_blocks(pieces: Iterable[Samples], size: int) -> Iterator[Samples]:
    """The same sound in blocks of one size. The last is filled up with silence."""
    rest = np.zeros(0, np.float32)
    for piece in pieces:
        rest = np.concatenate([rest, piece])
        whole = len(rest) // size * size
        yield from rest[:whole].reshape(-1, size)
        rest = rest[whole:]
    if len(rest):
        yield np.pad(rest, (0, size - len(rest)))
