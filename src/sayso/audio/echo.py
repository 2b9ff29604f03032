"""Taking Sayso's own voice, and rumble, out of what the microphone hears."""

from collections import deque
from collections.abc import Sequence

import numpy as np
from pywebrtc_audio import AudioProcessor

from sayso.core.clock import BLOCK, RATE, SPEAKER_RATE, Samples, loudness

STEP = SPEAKER_RATE // RATE
SILENCE = np.zeros(BLOCK * STEP, np.float32)
_LOW_PASS = (np.sinc(np.arange(-15, 16) / STEP) * np.hamming(31) / STEP).astype(np.float32)
# The two devices' clocks drift. A reference that stays queued for this many blocks would come after its echo.
DRIFT_BLOCKS = 200
# An echo has died away this long after the sound.
TAIL_BLOCKS = 100
# Sound played for this long with nothing at the microphone shows that there is no echo.
PROOF_BLOCKS = 50
SOUND, NOTHING = 0.005, 0.002
# While the canceller first learns the room, up to this share of the echo gets through, enough to pass for speech.
LEARNING_BLOCKS, LEAK = 250, 0.3
# A silence this long parts two sounds, and a sound this long is enough to look for in the microphone.
GAP_BLOCKS = 20
# An echo's peak stands this far above the 25 ms before it, when no sound can yet have arrived. Chance peaks seldom do.
LIKENESS, JUST_BEFORE = 4.8, np.arange(10, 400)


class EchoPath:
    """Whether the speaker can be heard in the microphone at all.

    With a headset it cannot. The canceller then has nothing to learn from, assumes the worst, and mutes the user
    for as long as Sayso speaks. So once there is proof of no echo, it is bypassed: the microphone stayed quiet, or
    what it heard was unlike what was played. Sound at the microphone during a reply may mean that the headset was
    unplugged, so the proof is lost, unless the user is then heard alone.
    """

    def __init__(self) -> None:
        self.possible = self.in_doubt = True
        self.silent_blocks = TAIL_BLOCKS
        self._proof = 0
        self._floor = 1.0

    def observe(self, heard: float, played: float) -> None:
        # A device that is opening gives pure zeros, from which the floor would take half a minute to climb.
        self._floor = min(max(NOTHING, 2.5 * heard), self._floor * 1.002)
        if played < SOUND:
            self.silent_blocks += 1
            if not self.possible and self.silent_blocks > TAIL_BLOCKS // 2 and heard > 4 * self._floor:
                self._proof = PROOF_BLOCKS
            return
        if self.silent_blocks > GAP_BLOCKS and self._proof < PROOF_BLOCKS and not self.possible:
            self.possible = self.in_doubt = True
        self.silent_blocks = 0
        self._proof = self._proof + 1 if heard < self._floor else 0
        if self._proof >= PROOF_BLOCKS:
            self.possible = self.in_doubt = False

    def compare(self, heard: Sequence[Samples], played: Sequence[Samples]) -> None:
        """Settles the doubt, if enough was played."""
        if sum(loudness(block) >= SOUND for block in played) >= GAP_BLOCKS:
            self.possible, self.in_doubt = _likeness(np.concatenate(heard), np.concatenate(played)) > LIKENESS, False


class EchoCanceller:
    def __init__(self) -> None:
        self._high_pass = AudioProcessor(RATE, high_pass_filter=True)
        self._canceller = AudioProcessor(RATE, echo_cancellation=True)
        self._path = EchoPath()
        self._played: deque[Samples] = deque(maxlen=50)
        self._behind_for = self._blocks_cancelled = 0
        self._peak = 0.0
        self._overlap = SILENCE[: len(_LOW_PASS) - 1]
        self._held: list[tuple[Samples, Samples, Samples]] = []

    def played(self, block: Samples) -> None:
        """Called on the speaker's thread."""
        self._played.append(block)

    def restart(self) -> None:
        self._played.clear()
        self._held = []

    def relearn(self) -> None:
        """For a speaker that has been opened again, and whose delay may now be another."""
        self._blocks_cancelled = 0

    def reference(self) -> Samples:
        """What was played while the microphone recorded its newest block. Called on the microphone's thread."""
        self._behind_for = self._behind_for + 1 if len(self._played) > 2 else 0
        if self._behind_for > DRIFT_BLOCKS:
            self._played.popleft()
        return self._played.popleft() if self._played else SILENCE

    def clean(self, heard: Samples, reference: Samples) -> Sequence[Samples]:
        """One block, as a rule. Until it is known whether there is an echo, up to half a second is held back."""
        plain = self._high_pass.process(heard)
        self._path.observe(loudness(plain), loudness(reference))
        if self._path.silent_blocks > TAIL_BLOCKS:
            return [plain]
        played = self._at_microphones_rate(reference)
        self._held.append((plain, played, self._cancel(heard, played, loudness(plain))))
        if self._path.in_doubt and self._path.silent_blocks < GAP_BLOCKS and len(self._held) < PROOF_BLOCKS:
            return []
        return self.release()

    def release(self) -> Sequence[Samples]:
        """The blocks that were held back."""
        if not (held := self._held):
            return []
        self._held = []
        plain, played, cancelled = zip(*held, strict=True)
        if self._path.in_doubt:
            self._path.compare(plain, played)
        return cancelled if self._path.possible else plain

    def _at_microphones_rate(self, reference: Samples) -> Samples:
        joined = np.concatenate([self._overlap, reference])
        self._overlap = joined[len(reference) :]
        return np.convolve(joined, _LOW_PASS, "valid")[::STEP].copy()

    def _cancel(self, heard: Samples, played: Samples, level: float) -> Samples:
        cancelled: Samples = self._canceller.process(heard, played)
        self._blocks_cancelled += 1
        self._peak = max(level, self._peak * 0.97)
        if self._blocks_cancelled < LEARNING_BLOCKS and loudness(cancelled) < self._peak * LEAK:
            cancelled[:] = 0
        return cancelled


def _likeness(heard: Samples, played: Samples) -> float:
    """How sharply they correlate by phase alone, which a room or a small speaker changes least."""
    edges = np.minimum(1, np.bartlett(len(heard)) * len(heard) / BLOCK)  # or the two cuts would match each other
    product = np.fft.rfft(heard * edges, 2 * RATE) * np.fft.rfft(played * edges, 2 * RATE).conj()
    correlation = np.abs(np.fft.irfft(product / (np.abs(product) + 1e-12)))
    peak = correlation.argmax()
    return float(correlation[peak] / (loudness(correlation[peak - JUST_BEFORE]) + 1e-12))
