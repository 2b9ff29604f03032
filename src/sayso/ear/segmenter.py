"""Where speech starts and stops, from each 10 ms block's loudness and the voice detector's verdict.

The detector takes about 170 ms to believe that speech has stopped. Loudness tells sooner: a short quiet is a lull,
reason enough to start work on a guess, and a longer, deeper one is a pause. Quiet means far below the voice, or no
louder than the room was before it. In loud noise only the detector can tell.
"""

from collections import deque
from enum import Enum, auto

SPEECH, NO_SPEECH = 0.5, 0.35
LULL_BLOCKS, PAUSE_BLOCKS = 4, 12
# Shares of the voice's recent peak: 20 dB and 30 dB down.
QUIET, INAUDIBLE = 0.1, 0.03
# A dying sound wavers, so ending a lull takes a little more than starting one.
RECOVERY = 1.3
# The peak lasts through a sentence, and then makes way for a softer voice.
DECAY_IN_SPEECH, DECAY_IN_PAUSE = 0.9995, 0.998
ROOM_BLOCKS = 200
# Noise swings up to this much above its lower quartile. Past the share of the peak, it could hide soft speech.
ROOM_SWING, LOUDEST_ROOM = 2.1, 0.13
# Less than this is no room, but a microphone that is off.
DEAD = 1e-5


class Cue(Enum):
    SPEECH = auto()
    LULL = auto()
    PAUSE = auto()


class Segmenter:
    def __init__(self) -> None:
        self.state = Cue.PAUSE
        self.quiet_blocks = 0
        self._peak = self._room = 0.0
        self._unvoiced = deque[float](maxlen=ROOM_BLOCKS)

    @property
    def inaudible(self) -> float:
        """Sound no louder than this holds no word."""
        return self._level(INAUDIBLE)

    def step(self, loudness: float, chance: float) -> Cue | None:
        """The new state, if this block changes it."""
        before, voiced = self.state, chance >= NO_SPEECH
        decay = DECAY_IN_PAUSE if before is Cue.PAUSE else DECAY_IN_SPEECH
        self._peak = max(self._peak * decay, loudness if voiced else 0)
        is_quiet = loudness < self._level(QUIET) * (RECOVERY if before is Cue.LULL else 1)
        self.quiet_blocks = self.quiet_blocks + 1 if is_quiet else 0
        match before:
            case Cue.PAUSE if chance >= SPEECH and loudness > self._level(QUIET / 2):
                self.state, self.quiet_blocks = Cue.SPEECH, 0
                self._room = self._background() * ROOM_SWING
            case Cue.PAUSE if not voiced:
                self._unvoiced.append(loudness)
            case Cue.SPEECH | Cue.LULL if not voiced:
                self.state = Cue.PAUSE
            case Cue.SPEECH if self.quiet_blocks >= LULL_BLOCKS:
                self.state = Cue.LULL
            case Cue.LULL if not is_quiet:
                self.state = Cue.SPEECH
            case Cue.LULL if self.quiet_blocks >= PAUSE_BLOCKS and loudness < self.inaudible:
                self.state = Cue.PAUSE
        return None if self.state is before else self.state

    def begin_afresh(self) -> None:
        """So that speech that goes on counts as starting. A lull is left to end as it would have."""
        if self.state is Cue.SPEECH:
            self.state = Cue.PAUSE

    def _background(self) -> float:
        """The quiet end of what came before, since the rest may be speech that the detector was late for."""
        levels = sorted(level for level in self._unvoiced if level > DEAD)
        return levels[len(levels) // 4] if len(levels) >= PAUSE_BLOCKS else 0

    def _level(self, share: float) -> float:
        return max(self._peak * share, min(self._room, self._peak * LOUDEST_ROOM))
