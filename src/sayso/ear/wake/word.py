"""How well a stretch of sound matches the wake word."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sayso.core.clock import Samples, loudness, samples
from sayso.ear.wake.crowd import Hearing, unit
from sayso.ear.wake.takes import AFTER, BEFORE
from sayso.engines.whisper.network import FRAME

THRESHOLD, ADJUSTABLE = 0.44, 0.3
SHORTEST_WINDOW = samples(1.6)
# Each take is also heard through noise this far under it, 10 dB.
NOISE = 0.3


@dataclass(frozen=True)
class Match:
    score: float
    """The mean cosine between the takes' frames and those that they were laid on."""
    after: int
    """How many samples came after the word."""

    @staticmethod
    def of(fits: Samples) -> "Match":
        after = np.median(fits[:, ::-1].argmax(axis=1))
        return Match(float(fits.max(axis=1).mean()), int(after) * FRAME)


class WakeWord:
    def __init__(self, takes: Sequence[Samples], hearing: Hearing, sensitivity: float = 0.5) -> None:
        self._hearing = hearing
        word = slice(BEFORE // FRAME, -AFTER // FRAME)
        self._templates = [unit(hearing.frames(take) + hearing.frames(_in_noise(take)))[word] for take in takes]
        self.length = FRAME * max(map(len, self._templates))
        self.window = max(SHORTEST_WINDOW, self.length * 3 // 2 + samples(0.4))
        self.threshold = threshold_for(sensitivity)

    def match(self, audio: Samples) -> Match:
        return Match.of(self.fits(self._hearing.frames(audio)))

    def fits(self, frames: Samples) -> Samples:
        """For each take and frame, the score if the word ended there."""
        return np.stack([_warp(template, frames) for template in self._templates])

    def agreement(self) -> list[float]:
        """For each take, how well it and the others match. Either way round will do, as a faint one gets clipped."""
        room = (0, self.window // FRAME), (0, 0)  # for a take of over twice its length
        scores = np.array([self.fits(np.pad(template, room)).max(axis=1) for template in self._templates])
        return [float(np.delete(row, index).mean()) for index, row in enumerate(np.maximum(scores, scores.T))]


def threshold_for(sensitivity: float) -> float:
    return THRESHOLD + ADJUSTABLE * (0.5 - sensitivity)


def _warp(template: Samples, frames: Samples) -> Samples:
    """Dynamic time warping with a free start, at half to twice the template's speed. `frames` may be a batch."""
    likeness = (frames @ template.T).T
    # The best sums so far, by whether the last step moved on to a later frame or stayed. Two rows are margin.
    moved, stayed = np.full((2, likeness.shape[1] + 2, *likeness.shape[2:]), -np.inf, np.float32)
    moved[2:] = likeness[0]
    for row in likeness[1:]:
        best = np.maximum(moved, stayed)
        stayed[2:] = moved[2:] + row
        moved[2:] = np.maximum(best[1:-1], best[:-2]) + row
    return np.asarray(np.maximum(moved, stayed)[2:] / len(template))


def _in_noise(take: Samples) -> Samples:
    white = np.fft.rfft(np.random.default_rng(0).normal(size=len(take)))
    pink = np.fft.irfft(white / np.sqrt(np.fft.rfftfreq(len(take)) + 0.006), len(take))
    return np.asarray(take + pink * (NOISE * loudness(take[BEFORE:-AFTER]) / pink.std()), np.float32)
