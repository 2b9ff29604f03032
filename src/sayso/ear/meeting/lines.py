"""A meeting's sound as lines of a transcript, each written down as soon as its speaker pauses."""

import time
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import timedelta

import numpy as np

from sayso.audio.echo import STEP, EchoCanceller
from sayso.core.clock import BLOCK, RATE, Samples, samples
from sayso.core.errors import SaysoError
from sayso.ear.segmenter import SPEECH
from sayso.ear.transcribe import CLIP, SHORTEST_SPEECH, quietest_cut
from sayso.engines.recogniser import Recogniser
from sayso.engines.vad import VoiceDetector

HERE, FAR_SIDE = "Here", "Far side"
PAUSE_BLOCKS = samples(0.5) // BLOCK
# The canceller needs the far side before its echo, and the two streams are only roughly in step.
ECHO_DELAY_BLOCKS = 10
# A recognition server that has worked may be restarting. The sound waits on the tape, so waiting loses nothing.
RETRIES_S = (1, 2, 4, 8, 15, 30)


@dataclass(frozen=True)
class Line:
    start_s: float
    speaker: str
    text: str

    def __str__(self) -> str:
        return f"[{timedelta(seconds=int(self.start_s))}] {self.speaker}: {self.text}"


class Side:
    def __init__(self, speaker: str, recogniser: Recogniser) -> None:
        self._speaker, self._recogniser, self._detector = speaker, recogniser, VoiceDetector()
        self._blocks: list[Samples] = []
        self._voiced: list[int] = []
        self._first = 0
        self._retries_s: tuple[float, ...] = ()

    def hear(self, block: Samples) -> Iterator[Line]:
        self._blocks.append(block)
        if self._detector.chance(block) >= SPEECH:
            self._voiced.append(len(self._blocks))
        if not self._voiced:
            self._drop(max(0, len(self._blocks) - PAUSE_BLOCKS))
        elif len(self._blocks) - self._voiced[-1] >= PAUSE_BLOCKS:
            yield from self.finish()
        elif len(self._blocks) * BLOCK >= CLIP:
            yield from self._recognise(quietest_cut(np.concatenate(self._blocks)) // BLOCK)

    def finish(self) -> Iterator[Line]:
        """The last quiet blocks are kept: the next word may have begun in them, unnoticed as yet."""
        if self._voiced:
            yield from self._recognise(min(len(self._blocks), self._voiced[-1] + PAUSE_BLOCKS // 2))

    def _recognise(self, count: int) -> Iterator[Line]:
        is_speech = sum(number <= count for number in self._voiced) * BLOCK >= SHORTEST_SPEECH
        if is_speech and (text := self._words(np.concatenate(self._blocks[:count]))):
            yield Line((self._first + self._voiced[0]) * BLOCK / RATE, self._speaker, text)
        self._drop(count)

    def _words(self, sound: Samples) -> str:
        for wait_s in self._retries_s:
            try:
                return self._recogniser.recognise(sound).text
            except SaysoError:
                time.sleep(wait_s)
        self._retries_s = RETRIES_S
        return self._recogniser.recognise(sound).text

    def _drop(self, count: int) -> None:
        del self._blocks[:count]
        self._first += count
        self._voiced = [number - count for number in self._voiced if number > count]


def lines(pieces: Iterable[Samples], recogniser: Recogniser) -> Iterator[Line]:
    """Each piece is whole blocks of frames: the microphone and, if there is a second channel, the far side."""
    here, far_side, echo = Side(HERE, recogniser), Side(FAR_SIDE, recogniser), EchoCanceller()
    delayed = deque(np.zeros((ECHO_DELAY_BLOCKS, BLOCK), np.float32))
    for piece in pieces:
        for near, *far in np.ascontiguousarray(piece.reshape(-1, BLOCK, piece.shape[1]).transpose(0, 2, 1)):
            delayed.append(near)
            near = delayed.popleft()
            if far:
                yield from far_side.hear(far[0])
            for cleaned in echo.clean(near, np.repeat(far[0], STEP)) if far else [near]:
                yield from here.hear(cleaned)
    for near in [*echo.release(), *delayed]:
        yield from here.hear(near)
    yield from sorted([*here.finish(), *far_side.finish()], key=lambda line: line.start_s)
