"""Finding the wake word in a stream. The encoder runs only while somebody is speaking."""

import asyncio
import itertools
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

import numpy as np
import soxr

from sayso.audio import files
from sayso.audio.playback import Speaker
from sayso.core.clock import BLOCK, RATE, SPEAKER_RATE, Samples, loudness, samples
from sayso.ear.wake.word import Match, WakeWord
from sayso.engines.vad import VoiceDetector

REFRACTORY = samples(2.5)
LOOK_EVERY = samples(0.24)
# Lower than the ear's bar for speech, since a needless look costs only time.
MAYBE_SPEECH = 0.25
# A match that runs up to the newest sample may be only the start of the word, or of a longer one.
CLEAR_END = samples(0.06)
# How far a look may fall behind before the words after the wake word are lost.
SLACK = samples(3)
# Sayso's own sound is the clean original of its echo, so even a weaker match there explains the wake.
OWN_VOICE = 0.8
# Sound under this, and within 6 dB of the room's own, is not worth the voice detector's time.
FAINT, OVER_THE_ROOM = 0.01, 2
# Blocks are weighed this many at a time: after each sleep the caches are cold, and filling them is most of the cost.
# It is less than LOOK_EVERY, so no look is the later for it.
BATCH = 12
STIR_BATCHES = 4
# What counts as the room's own level rises by this factor with each batch, about 2 dB a second.
ROOM_RISE = 1.025


class Stillness:
    """The voice detector is most of what waiting costs, so it rests while the room is still."""

    def __init__(self) -> None:
        self._room, self._stirred = FAINT, 0

    def lasts_through(self, batch: list[Samples]) -> bool:
        level = sorted(map(loudness, batch))[len(batch) // 2]  # which a click does not move
        self._room = min(level + 1e-5, self._room * ROOM_RISE)
        stirs = level > min(FAINT, self._room * OVER_THE_ROOM)
        self._stirred = STIR_BATCHES if stirs else max(0, self._stirred - 1)
        return not self._stirred


@dataclass(frozen=True)
class Look:
    audio: Samples
    position: int


class Spotter:
    """When to look, and whether a match is a wake. It counts in samples and runs no model but the voice detector."""

    def __init__(self, word: WakeWord) -> None:
        self.word = word
        self.position = 0
        self._detector, self._stillness = VoiceDetector(), Stillness()
        self._blocks: deque[Samples] = deque(maxlen=(word.window + SLACK) // BLOCK)
        self._batch: list[Samples] = []
        self._next_look = 0
        self._speech_until = 0
        self._word_ended = -REFRACTORY

    def hear(self, block: Samples) -> None:
        self._blocks.append(block)
        self.position += BLOCK
        self._batch.append(block)
        if len(self._batch) == BATCH:
            if not self._stillness.lasts_through(self._batch):
                self._find_speech()
            self._batch.clear()

    def _find_speech(self) -> None:
        for index, block in enumerate(self._batch, 1 - BATCH):
            if self._detector.chance(block) >= MAYBE_SPEECH:
                position = self.position + index * BLOCK
                if position > self._speech_until:  # No word is over as soon as it has begun.
                    self._next_look = max(self._next_look, position + LOOK_EVERY)
                self._speech_until = position + LOOK_EVERY + CLEAR_END

    def look(self) -> Look | None:
        """The sound to match, if it is time."""
        if not self._next_look <= self.position <= self._speech_until:
            return None
        self._next_look = self.position + LOOK_EVERY
        audio = np.concatenate(self._blocks)[-self.word.window :]
        return Look(np.pad(audio, (self.word.window - len(audio), 0)), self.position)

    def wakes(self, position: int, match: Match) -> bool:
        ended = position - match.after
        if match.score < self.word.threshold or match.after < CLEAR_END or ended < self._word_ended + REFRACTORY:
            return False
        self._word_ended = ended
        return True

    def since_the_word(self) -> list[Samples]:
        return list(self._blocks)[-((self.position - self._word_ended) // BLOCK) :]

    def skip(self, count: int) -> None:
        """Lets samples pass unheard, and forgets those before them."""
        self.position += count
        if self._blocks:
            self._blocks.clear()
            self._batch.clear()
            self._detector.reset()
            self._speech_until = 0

    def looks_in(self, pieces: Iterable[Samples]) -> Iterator[Look]:
        """For a whole recording."""
        for block in files.in_blocks(itertools.chain(pieces, [np.zeros(3 * LOOK_EVERY, np.float32)]), BLOCK):
            self.hear(block)
            if look := self.look():
                yield look


def wakes_in(pieces: Iterable[Samples], word: WakeWord) -> tuple[list[float], float]:
    """The second at which the word ended, for each wake in a recording; and the best score of all."""
    spotter, ends, best = Spotter(word), [], 0.0
    for look in spotter.looks_in(pieces):
        match = word.match(look.audio)
        best = max(best, match.score)
        if spotter.wakes(look.position, match):
            ends.append((look.position - match.after) / RATE)
    return ends, best


class Sentry:
    """A spotter at a live microphone: it matches off the event loop, and is not fooled by the speaker."""

    def __init__(self, word: WakeWord, speaker: Speaker, on_wake: Callable[[list[Samples]], None]) -> None:
        """`on_wake` gets the blocks that have come since the end of the word."""
        self.word = word
        self._spotter, self._speaker, self._on_wake = Spotter(word), speaker, on_wake
        self._looking: asyncio.Task[None] | None = None

    @property
    def busy(self) -> bool:
        return bool(self._looking and not self._looking.done())

    def hear(self, block: Samples) -> None:
        self._spotter.hear(block)
        if not self.busy and (look := self._spotter.look()):
            self._looking = asyncio.create_task(self._judge(look))

    def skip(self, count: int) -> None:
        self._spotter.skip(count)
        if self._looking:
            self._looking.cancel()

    async def _judge(self, look: Look) -> None:
        played = self._speaker.recent.copy()
        match = await asyncio.to_thread(self.word.match, look.audio)
        if match.score < self.word.threshold or await asyncio.to_thread(self._said_by_sayso, played):
            return
        if self._spotter.wakes(look.position, match):
            self._on_wake(self._spotter.since_the_word())

    def _said_by_sayso(self, played: deque[Samples]) -> bool:
        if not any(block.any() for block in played):
            return False
        own = soxr.resample(np.concatenate(played), SPEAKER_RATE, RATE)
        return self.word.match(own).score >= self.word.threshold * OWN_VOICE
