"""Sound on its way to the speaker. The event loop writes and the audio thread reads."""

import asyncio
import time
from collections import deque

import numpy as np

from sayso.core.clock import SPEAKER_RATE, Samples, loudness

# Long enough that stopping does not click.
FADE = np.linspace(0, 1, SPEAKER_RATE // 400, dtype=np.float32)


class Playback:
    """One sound's handle. It starts paused, and once closed it drops whatever is still written to it."""

    def __init__(self) -> None:
        self.paused = True
        self.closed = False
        self.written = 0
        self.played = 0
        self.started: float | None = None
        self._chunks: deque[Samples] = deque()
        self._sounding = False

    @property
    def seconds_left(self) -> float:
        return (self.written - self.played) / SPEAKER_RATE

    def write(self, sound: Samples) -> None:
        if not self.closed:
            self._chunks.append(sound)
            self.written += len(sound)

    def close(self) -> None:
        self.closed = self.paused = True

    def add_to(self, block: Samples) -> None:
        if self.paused:
            if self._sounding:
                tail = self._take(min(len(FADE), len(block)))
                block[: len(tail)] += tail * FADE[::-1][: len(tail)]
                self._sounding = False
        elif len(sound := self._take(len(block))):
            if not self._sounding:
                sound[: len(FADE)] *= FADE[: len(sound)]
                self._sounding = True
                self.started = self.started or time.monotonic()
            block[: len(sound)] += sound

    def _take(self, count: int) -> Samples:
        taken = [FADE[:0]]
        while count and self._chunks:
            chunk = self._chunks.popleft()
            if len(chunk) > count:
                self._chunks.appendleft(chunk[count:])
            taken.append(chunk[:count])
            count -= len(taken[-1])
            self.played += len(taken[-1])
        return np.concatenate(taken)


class Speaker:
    """Mixes the playbacks that are open."""

    def __init__(self) -> None:
        self.connected = False
        self.roused = asyncio.Event()
        """Set whenever there may soon be something to play."""
        self.recent: deque[Samples] = deque(maxlen=300)
        """The last three seconds that were played."""
        self.chimes = Playback()
        self.chimes.paused = False
        self._playbacks: tuple[Playback, ...] = ()

    @property
    def level(self) -> float:
        return loudness(self.recent[-1]) if self.recent else 0

    @property
    def in_use(self) -> bool:
        return any(not playback.closed for playback in self._playbacks)

    def rouse(self) -> None:
        self.roused.set()

    def playback(self) -> Playback:
        self.rouse()
        playback = Playback()
        self._playbacks = (*(other for other in self._playbacks if not other.closed), playback)
        return playback

    def next_block(self, count: int) -> Samples:
        block = np.zeros(count, np.float32)
        for playback in self._playbacks:
            playback.add_to(block)
        self.recent.append(block)
        return block

    def with_chimes(self, block: Samples) -> Samples:
        """They are kept from the echo canceller, which would swallow the word that the user says just then."""
        self.chimes.add_to(block := block.copy())
        return block
