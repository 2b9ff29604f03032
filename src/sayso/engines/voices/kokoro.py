"""Kokoro: richer than Piper, and several times slower."""

import json
import re
import textwrap
import unicodedata
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import soxr
from piper_tts import PiperConfig, PiperVoice
from piper_tts.config import PhonemeType

from sayso.core.clock import SPEAKER_RATE, Samples
from sayso.core.errors import BadUsage
from sayso.engines import hub
from sayso.engines.runtime import open_session
from sayso.engines.voices.protocol import Phrase

SOURCE = "onnx-community/Kokoro-82M-v1.0-ONNX"
NAME = re.compile("[a-z][fm]_[a-z0-9]+")
# Any other of its voices can be named too.
SUGGESTED = """
    af_heart af_bella af_nicole am_michael am_fenrir bf_emma bm_george ef_dora em_alex ff_siwis hf_alpha hm_omega
    if_sara im_nicola pf_dora pm_alex
"""
RATE = 24_000
MOST_PHONEMES, STYLE_WIDTH = 510, 256
# By the first letter of a voice's name. Its Chinese and Japanese voices need phonemes that espeak does not give.
ACCENTS = {"a": "en-us", "b": "en-gb-x-rp", "e": "es", "f": "fr", "h": "hi", "i": "it", "p": "pt-br"}
# Kokoro learnt each of these as one symbol.
JOINED = {"aɪ": "I", "aʊ": "W", "eɪ": "A", "oʊ": "O", "əʊ": "Q", "ɔɪ": "Y", "dʒ": "ʤ", "tʃ": "ʧ"}


def accent(name: str) -> str:
    """A file that is not named as Kokoro's voices are is taken to be American."""
    stem = Path(name).stem
    letter = stem[0] if NAME.fullmatch(stem) else "a"
    if letter not in ACCENTS:
        raise BadUsage(f"Sayso cannot run Kokoro's {stem} itself. Add it as a voice of a Kokoro-FastAPI server.")
    return ACCENTS[letter]


def voice_file(name: str, source: str = SOURCE) -> Path:
    if name.endswith(".bin"):
        path = Path(name).expanduser().absolute()
        return hub.fetch(str(path.parent), path.name)
    return hub.fetch(source, f"voices/{name}.bin")


class Kokoro:
    joins_words = False

    def __init__(self, name: str, source: str = SOURCE, speed: float = 1) -> None:
        self._accent = accent(name)
        self.language = self._accent.partition("-")[0]
        file = voice_file(name, source)
        if file.stat().st_size // (4 * STYLE_WIDTH) not in range(MOST_PHONEMES, 513):
            raise BadUsage(f"{file} is not one Kokoro voice, like those under voices/ in {SOURCE}.")
        self._styles = np.fromfile(file, "<f4", MOST_PHONEMES * STYLE_WIDTH).reshape(-1, 1, STYLE_WIDTH)
        self._ids = json.loads(hub.fetch(source, "tokenizer.json").read_bytes())["model"]["vocab"]
        self._model = open_session(hub.fetch(source, "onnx/model.onnx"))
        self._speed = np.array([speed], np.float32)
        # espeak has one state for the process, so it is reached through Piper, which holds the lock on it.
        self._espeak = PiperVoice(self._model, PiperConfig(0, 1, RATE, self._accent, {}, PhonemeType.ESPEAK))

    def speak(self, phrase: Phrase) -> Iterator[Samples]:
        for sentence in self._espeak.phonemize(phrase.text.replace("[[", "")):
            for part in textwrap.wrap(self._respelled("".join(sentence)), MOST_PHONEMES):
                ids = np.array([[0, *map(self._ids.get, part), 0]], np.int64)
                feed = {"input_ids": ids, "style": self._styles[len(part) - 1], "speed": self._speed}
                yield soxr.resample(self._model.run(None, feed)[0].ravel(), RATE, SPEAKER_RATE)

    def _respelled(self, phonemes: str) -> str:
        phonemes = phonemes.replace(unicodedata.normalize("NFD", "ç"), "ç")
        if self.language == "en":
            phonemes = re.sub("|".join(JOINED), lambda pair: JOINED[pair[0]], phonemes)
        return "".join(phoneme for phoneme in phonemes if phoneme in self._ids)
