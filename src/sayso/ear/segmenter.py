"""Where speech starts and stops, from each 10 ms block's loudness and the voice detector's verdict.

The detector takes about 170 ms to believe that speech has stopped. Loudness tells sooner: a short quiet is a lull,
reason enough to start work on a guess, and a longer, deeper one is a pause. In noise only the detector can tell.
"""

from enum import Enum, auto

SPEECH, NO_SPEECH = 0.5, 0.35
LULL_BLOCKS, PAUSE_BLOCKS = 4, 12
# Shares of the recent peak: 20 dB and 30 dB down.
QUIET, INAUDIBLE = 0.1, 0.03
PEAK_DECAY = 0.998


class Cue(Enum):
    SPEECH = auto()
    LULL = auto()
    PAUSE = auto()


class Segmenter:
    def __init__(self) -> None:
        self.state = Cue.PAUSE
        self.peak = 0.0
        self.quiet_blocks = 0

    def step(self, loudness: float, chance: float) -> Cue | None:
        """The new state, if this block changes it."""
        self.peak = max(self.peak * PEAK_DECAY, loudness if chance >= NO_SPEECH else 0)
        self.quiet_blocks = self.quiet_blocks + 1 if loudness < self.peak * QUIET else 0
        before = self.state
        match before:
            case Cue.PAUSE if chance >= SPEECH and loudness > self.peak * QUIET / 2:
                self.state, self.quiet_blocks = Cue.SPEECH, 0
            case Cue.SPEECH | Cue.LULL if chance < NO_SPEECH:
                self.state = Cue.PAUSE
            case Cue.SPEECH if self.quiet_blocks >= LULL_BLOCKS:
                self.state = Cue.LULL
            case Cue.LULL if not self.quiet_blocks:
                self.state = Cue.SPEECH
            case Cue.LULL if self.quiet_blocks >= PAUSE_BLOCKS and loudness < self.peak * INAUDIBLE:
                self.state = Cue.PAUSE
        return None if self.state is before else self.state
