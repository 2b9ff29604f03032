"""Time inside the voice loop is counted in microphone samples."""

import numpy as np
from numpy.typing import NDArray

RATE = 16_000
BLOCK = RATE // 100
SPEAKER_RATE = 48_000

Samples = NDArray[np.float32]


def samples(seconds: float) -> int:
    return round(seconds * RATE)


def loudness(audio: Samples) -> float:
    return float(np.sqrt(audio @ audio / len(audio))) if len(audio) else 0.0
