"""The log-mel spectrogram that Whisper, and models built on it, take as input."""

import functools

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from sayso.core.clock import RATE, Samples

WINDOW, HOP = 400, 160
_HANN = np.hanning(WINDOW + 1)[:-1].astype(np.float32)


def log_mel(audio: Samples, bands: int = 80) -> Samples:
    """[bands, one step per 10 ms]."""
    steps = sliding_window_view(np.pad(audio, WINDOW // 2, "reflect"), WINDOW)[::HOP][:-1]
    spectrum = np.fft.rfft(steps * _HANN)
    level = np.log10(np.maximum(_filters(bands) @ (spectrum.real**2 + spectrum.imag**2).T, 1e-10))
    scaled: Samples = (np.maximum(level, level.max() - 8) + 4) / 4
    return scaled


@functools.cache
def _filters(bands: int) -> Samples:
    """Triangles of equal area on Slaney's scale: linear up to 1 kHz (15 mels), logarithmic above."""
    log_step = np.log(6.4) / 27
    mels = np.linspace(0, 15 + np.log(RATE / 2 / 1000) / log_step, bands + 2)
    edges = np.where(mels < 15, mels * 200 / 3, 1000 * np.exp(log_step * (mels - 15)))[:, None]
    low, centre, high = edges[:-2], edges[1:-1], edges[2:]
    hertz = np.fft.rfftfreq(WINDOW, 1 / RATE)
    triangles = np.minimum((hertz - low) / (centre - low), (high - hertz) / (high - centre)).clip(0)
    return np.asarray(triangles * 2 / (high - low), np.float32)
