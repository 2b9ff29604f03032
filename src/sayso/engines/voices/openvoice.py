"""OpenVoice v2: another voice's speech, in the tone colour of a short clip.

It has two models. One sums up a spectrogram's tone colour as a vector; the other turns a spectrogram into sound,
with one such vector exchanged for another.
"""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import soundfile
import soxr
from numpy.lib.stride_tricks import sliding_window_view

from sayso.core.clock import SPEAKER_RATE, Samples
from sayso.core.errors import BadUsage
from sayso.engines import hub
from sayso.engines.runtime import open_session
from sayso.engines.voices.protocol import Phrase, Voice

SOURCE = "TigreGotico/voiceclonnx-openvoice-v2"
ENCODER, CONVERTER = "tone_ref_encoder.onnx", "tone_converter.onnx"
RATE = 22_050
WINDOW, HOP = 1024, 256
SHORTEST_CLIP_S, USED_CLIP_S = 1, 30
# The base voice's colour is judged from this much of what it has said, since one word says little of it.
REMEMBERED = 10 * RATE

_HANN = np.hanning(WINDOW + 1)[:-1].astype(np.float32)


def read_clip(path: Path) -> Samples:
    try:
        with soundfile.SoundFile(path) as file:
            sound = np.nan_to_num(file.read(USED_CLIP_S * file.samplerate, "float32", always_2d=True).mean(axis=1))
    except soundfile.LibsndfileError as error:
        cause = error.error_string if path.is_file() else "There is no such file."
        raise BadUsage(f"Cannot read {path} as WAV, FLAC, MP3 or Ogg: {cause}") from None
    if len(sound) < SHORTEST_CLIP_S * file.samplerate or np.abs(sound).max() < 0.003:
        raise BadUsage(f"{path} is too short or too quiet to clone. Give about ten seconds of clear speech.")
    return np.asarray(soxr.resample(sound, file.samplerate, RATE))


class OpenVoice:
    joins_words = False

    def __init__(self, base: Voice, clip: Path, source: str = SOURCE) -> None:
        sound = read_clip(clip)
        self._base = base
        self._encoder = open_session(hub.fetch(source, ENCODER))
        self._converter = open_session(hub.fetch(source, CONVERTER))
        self._wanted = self._colour(sound)
        self._known: dict[str, tuple[Samples, Samples]] = {}

    def speak(self, phrase: Phrase) -> Iterator[Samples]:
        if not (pieces := list(self._base.speak(phrase))):
            return
        sound = np.pad(soxr.resample(np.concatenate(pieces), SPEAKER_RATE, RATE), (0, WINDOW))
        spectrum = _spectrogram(sound).transpose(0, 2, 1)
        feed = {"spec": np.ascontiguousarray(spectrum), "spec_lengths": np.array(spectrum.shape[2:], np.int64)}
        colours = {"src_g": self._base_colour(phrase.language, sound), "tgt_g": self._wanted}
        yield soxr.resample(self._converter.run(None, feed | colours)[0].ravel(), RATE, SPEAKER_RATE)

    def _base_colour(self, language: str, sound: Samples) -> Samples:
        """Each language has a base voice of its own."""
        heard, colour = self._known.get(language, (sound[:0], sound[:0]))
        if len(heard) < REMEMBERED:
            heard = np.concatenate([heard, sound])
            self._known[language] = heard, (colour := self._colour(heard))
        return colour

    def _colour(self, sound: Samples) -> Samples:
        return np.asarray(self._encoder.run(None, {"spec": _spectrogram(sound)})[0][:, :, None])


def _spectrogram(sound: Samples) -> Samples:
    """[1, steps, bands], on a linear scale."""
    steps = sliding_window_view(np.pad(sound, (WINDOW - HOP) // 2, "reflect"), WINDOW)[::HOP]
    return np.asarray(np.sqrt(np.abs(np.fft.rfft(steps * _HANN)) ** 2 + 1e-6)[None], np.float32)
