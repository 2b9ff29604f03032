"""The user's recordings of the wake word. The sound itself is stored, so a change of model loses nothing."""

import zipfile
from collections.abc import AsyncIterator, Sequence
from pathlib import Path
from tempfile import NamedTemporaryFile

import numpy as np

from sayso.core import folders
from sayso.core.clock import BLOCK, RATE, Samples, samples
from sayso.core.errors import SaysoError
from sayso.ear.segmenter import NO_SPEECH
from sayso.engines import vad

FORMAT = 1
FEWEST, MOST = 3, 12
# A take is the word with this much sound before and after it.
BEFORE, AFTER = samples(0.4), samples(0.2)
SHORTEST_S, LONGEST_S = 0.25, 2.5
LONGEST_RECORDING_S, PATIENCE_S = 30, 10
# A longer silence parts the word from a cough or a click.
GAP = samples(0.5)
DETECTOR_LAG = samples(0.2)
HOW_TO_ENROL = "No wake word is enrolled. Run `sayso wake enroll` and say one three times."


class NoWakeWord(SaysoError):
    pass


def cut(recording: Samples, name: str) -> Samples:
    """The take in a recording: its loudest stretch of speech."""
    level = recording * (0.5 / max(float(np.abs(recording).max()), 1e-3))
    detector, starts = vad.VoiceDetector(), np.arange(0, len(level), vad.WINDOW)
    voiced = starts[[detector.chance(level[start : start + vad.WINDOW]) >= NO_SPEECH for start in starts]]
    if not len(voiced):
        raise SaysoError(f"There is no speech in {name}.")
    runs = np.split(voiced, np.flatnonzero(np.diff(voiced) > GAP) + 1)
    # The difference of neighbouring samples leaves out rumble.
    slopes = np.diff(level)
    energy = (slopes[: len(slopes) // BLOCK * BLOCK].reshape(-1, BLOCK) ** 2).sum(axis=1)
    stretches = [slice(max(0, run[0] - DETECTOR_LAG) // BLOCK, (run[-1] + vad.WINDOW) // BLOCK) for run in runs]
    stretch = max(stretches, key=lambda stretch: energy[stretch].sum())
    word = np.convolve(energy[stretch], np.ones(3) / 3, "same")
    floor = np.clip(4 * np.percentile(energy, 10), word.max() / 600, word.max() / 20)
    start, end = (stretch.start + np.flatnonzero(word >= floor)[[0, -1]] + [0, 1]) * BLOCK
    if not SHORTEST_S <= (seconds := (end - start) / RATE) <= LONGEST_S:
        raise SaysoError(
            f"The speech in {name} lasts {seconds:.1f} s. A take is the wake word alone, said once,"
            f" and lasts {SHORTEST_S} to {LONGEST_S} s."
        )
    return np.pad(level, (BEFORE, AFTER))[start : BEFORE + end + AFTER]


def file() -> Path:
    return folders.home() / "wake-word.npz"


def store(takes: Sequence[Samples]) -> None:
    with NamedTemporaryFile(dir=folders.made_home(), delete=False) as draft:  # which only this user can read
        np.savez(draft, format=FORMAT, lengths=[len(take) for take in takes], sound=np.concatenate(takes))
    Path(draft.name).replace(file())


def load() -> list[Samples]:
    try:
        with np.load(file()) as stored:
            if stored["format"] > FORMAT:
                raise NoWakeWord(f"{file()} is from a newer Sayso. Upgrade, or run `sayso wake enroll` again.")
            return np.split(stored["sound"], np.cumsum(stored["lengths"])[:-1])
    except FileNotFoundError:
        raise NoWakeWord(HOW_TO_ENROL) from None
    except (ValueError, KeyError, EOFError, zipfile.BadZipFile):
        raise NoWakeWord(f"{file()} is damaged. Run `sayso wake enroll` again.") from None


async def record(blocks: AsyncIterator[Samples]) -> Samples:
    """From the microphone, until somebody has spoken and stopped."""
    detector, heard, last_voiced = vad.VoiceDetector(), list[Samples](), None
    while len(heard) * BLOCK < samples(PATIENCE_S):
        heard.append(await anext(blocks))
        if detector.chance(heard[-1]) >= NO_SPEECH:
            last_voiced = len(heard)
        if last_voiced and (len(heard) - last_voiced) * BLOCK > GAP:
            break
    return np.concatenate(heard)
