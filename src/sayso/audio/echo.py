"""Taking Sayso's own voice, and rumble, out of what the microphone hears."""

from collections import deque

import numpy as np
from pywebrtc_audio import AudioProcessor

from sayso.core.clock import BLOCK, RATE, SPEAKER_RATE, Samples

STEP = SPEAKER_RATE // RATE
SILENCE = np.zeros(BLOCK * STEP, np.float32)
_LOW_PASS = (np.sinc(np.arange(-15, 16) / STEP) * np.hamming(31) / STEP).astype(np.float32)
# The two devices' clocks drift. A reference that stays queued for this many blocks would come after its echo.
DRIFT_BLOCKS = 200


class EchoCanceller:
    def __init__(self) -> None:
        self._processor = AudioProcessor(RATE, echo_cancellation=True)
        self._played: deque[Samples] = deque(maxlen=50)
        self._behind_for = 0
        self._overlap = SILENCE[: len(_LOW_PASS) - 1]

    def played(self, block: Samples) -> None:
        """Called on the speaker's thread."""
        self._played.append(block)

    def restart(self) -> None:
        self._played.clear()

    def reference(self) -> Samples:
        """What was played while the microphone recorded its newest block. Called on the microphone's thread."""
        self._behind_for = self._behind_for + 1 if len(self._played) > 2 else 0
        if self._behind_for > DRIFT_BLOCKS:
            self._played.popleft()
        return self._played.popleft() if self._played else SILENCE

    def clean(self, heard: Samples, reference: Samples) -> Samples:
        joined = np.concatenate([self._overlap, reference])
        self._overlap = joined[len(reference) :]
        far = np.convolve(joined, _LOW_PASS, "valid")[::STEP] if joined.any() else SILENCE[:BLOCK]
        return self._processor.process(heard, np.ascontiguousarray(far, np.float32))
