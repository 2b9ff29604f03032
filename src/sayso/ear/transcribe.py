"""Recognising sound of any length, in clips that are cut where nobody is speaking."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np

from sayso.core.clock import BLOCK, RATE, Samples, samples
from sayso.ear.segmenter import SPEECH
from sayso.engines import vad
from sayso.engines.recogniser import Recogniser, Transcript

CLIP = samples(20)
MARGIN = samples(0.5)
# Less silence than this costs little, and may hold a soft word.
WORTH_CUTTING = samples(1)
# Less than this is a click or a knock.
SHORTEST_SPEECH = samples(0.12)


@dataclass(frozen=True)
class Passage:
    start_s: float
    transcript: Transcript


def transcribe(pieces: Iterable[Samples], recogniser: Recogniser, detector: vad.VoiceDetector) -> Iterator[Passage]:
    position = 0
    for clip in _clips(pieces):
        # Only the two ends are searched: over a whole clip, the detector takes as long as the recogniser.
        first = list(islice(_voiced(clip, detector), math.ceil(SHORTEST_SPEECH / vad.WINDOW)))
        if len(first) * vad.WINDOW >= SHORTEST_SPEECH:
            ends = range(len(clip), first[-1] + MARGIN, -MARGIN)
            spoken = (end for end in ends if any(True for _ in _voiced(clip[end - MARGIN : end], detector)))
            start, end = first[0] - MARGIN, next(spoken, first[-1] + MARGIN) + MARGIN
            start, end = start if start > WORTH_CUTTING else 0, end if len(clip) - end > WORTH_CUTTING else len(clip)
            if (transcript := recogniser.recognise(clip[start:end])).text:
                yield Passage((position + start) / RATE, transcript)
        position += len(clip)


def _voiced(audio: Samples, detector: vad.VoiceDetector) -> Iterator[int]:
    detector.reset()
    windows = range(0, len(audio), vad.WINDOW)
    return (start for start in windows if detector.chance(audio[start : start + vad.WINDOW]) >= SPEECH)


def _clips(pieces: Iterable[Samples]) -> Iterator[Samples]:
    rest = np.zeros(0, np.float32)
    for piece in pieces:
        rest = np.concatenate([rest, piece])
        while len(rest) > CLIP:
            cut = quietest_cut(rest[:CLIP])
            yield rest[:cut]
            rest = rest[cut:]
    yield rest


def quietest_cut(audio: Samples) -> int:
    """The middle of the quietest third of a second in the second half."""
    start = len(audio) // 2
    # The difference of neighbouring samples leaves out rumble.
    slopes = np.diff(audio[start:])
    energy = (slopes[: len(slopes) // BLOCK * BLOCK].reshape(-1, BLOCK) ** 2).sum(axis=1)
    return start + (int(np.convolve(energy, np.ones(30), "valid").argmin()) + 15) * BLOCK
