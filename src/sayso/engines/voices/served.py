"""Voices that a server makes: GPT-SoVITS, and any that speaks OpenAI's protocol."""

import io
import itertools
import wave
from collections.abc import Iterator
from typing import Any

import numpy as np
import soxr

from sayso.config.voice import VoiceSettings
from sayso.core.clock import SPEAKER_RATE, Samples
from sayso.core.errors import BadUsage
from sayso.core.language import FALLBACK, language, language_of
from sayso.engines.speech_server import ServerFailed, SpeechServer
from sayso.engines.voices.protocol import Phrase

BARE_RATE = 24_000
LONGEST_HEADER = 1 << 16
SILENT = 0.01
# A model that has lost its way may never stop. No voice is as slow as a letter a second.
SPARE_S = 10
LOADING_S = 120


class OpenAIVoice:
    joins_words = False

    def __init__(self, server: SpeechServer, settings: VoiceSettings, speed: float) -> None:
        self._server = server
        self._fields = {"model": settings.model, "voice": settings.voice, "speed": speed}

    def speak(self, phrase: Phrase) -> Iterator[Samples]:
        request = self._fields | {"input": phrase.text, "response_format": "pcm", "stream_format": "audio"}
        return _sound(self._server, "/audio/speech", request, phrase)


class GptSovits:
    URL = "http://127.0.0.1:9880"
    LANGUAGES = ("zh", "en", "ja", "ko", "yue")
    joins_words = False

    def __init__(self, server: SpeechServer, settings: VoiceSettings, speed: float) -> None:
        said_in = language(settings.clip_language or language_of(settings.clip_text, FALLBACK).code).code
        if said_in not in self.LANGUAGES:
            raise BadUsage(f"GPT-SoVITS takes a clip only in {', '.join(self.LANGUAGES)}. This one is in {said_in}.")
        self._server = server
        self._weights = {"/set_gpt_weights": settings.gpt_weights, "/set_sovits_weights": settings.sovits_weights}
        self._fields = {"ref_audio_path": settings.clip, "prompt_text": settings.clip_text, "prompt_lang": said_in}
        self._fields |= {"media_type": "wav"}
        self._speed = speed
        self._loaded = False
        # 2 streams within a sentence. Older servers know only true, which streams sentence by sentence.
        self._streaming: int | bool = 2

    def speak(self, phrase: Phrase) -> Iterator[Samples]:
        try:
            self._load_weights()
            request = {"text": phrase.text, "text_lang": phrase.language, "streaming_mode": self._streaming}
            yield from _sound(self._server, "/tts", self._fields | request | {"speed_factor": self._speed}, phrase)
        except ServerFailed as error:
            if self._streaming is True or "streaming_mode" not in str(error):
                self._loaded = False  # it may be restarted, and come up with other weights
                raise
            self._streaming = True
            yield from self.speak(phrase)

    def _load_weights(self) -> None:
        for path, weights in self._weights.items():
            if weights and not self._loaded:
                with self._server.ask("GET", path, params={"weights_path": weights}, timeout=LOADING_S) as response:
                    response.read()
        self._loaded = True


def _sound(server: SpeechServer, path: str, request: dict[str, Any], phrase: Phrase) -> Iterator[Samples]:
    """Each piece of the response as it arrives."""
    with server.ask("POST", path, json=request) as response:
        kind = response.headers.get("Content-Type", "")
        if any(other in kind for other in ("json", "text", "mpeg", "mp3", "ogg", "opus", "aac", "flac")):
            raise server.failure(f"sent {kind}, where PCM sound was asked for.")
        chunks = response.iter_bytes()
        try:
            rate, channels, first = _header(chunks)
        except (wave.Error, EOFError) as error:
            raise server.failure(f"sent a WAV file that is not 16-bit PCM: {error}") from None
        # The better qualities hold back 40 ms of sound.
        resampler = soxr.ResampleStream(rate, SPEAKER_RATE, 1, quality="LQ")
        rest, peak, room = b"", 0.0, (SPARE_S + len(phrase.text)) * rate
        for chunk in itertools.chain([first], chunks):
            rest += chunk
            whole = len(rest) - len(rest) % (2 * channels)
            sound = np.frombuffer(rest[:whole], "<i2").reshape(-1, channels).mean(axis=1, dtype=np.float32) / 32768
            rest, peak, room = rest[whole:], np.abs(sound).max(initial=peak), room - len(sound)
            if room < 0:
                raise server.failure("sent far more sound than the words need.")
            if peak > SILENT:
                yield resampler.resample_chunk(sound)
        if peak <= SILENT:
            raise server.failure("returned silence. Its log should say why.")
        yield resampler.resample_chunk(np.zeros(0, np.float32), last=True)


def _header(chunks: Iterator[bytes]) -> tuple[int, int, bytes]:
    """The rate, the channels and the first sound. A streamed WAV's stated length means nothing."""
    start = b""
    for chunk in chunks:
        start += chunk
        if not b"RIFF".startswith(start[:4]):
            break
        if b"data" in start[:-4] or len(start) > LONGEST_HEADER:
            with wave.open(stream := io.BytesIO(start)) as file:
                if file.getsampwidth() != 2 or file.getframerate() < 8000:
                    raise wave.Error(f"it has {8 * file.getsampwidth()} bits at {file.getframerate()} Hz")
                return file.getframerate(), file.getnchannels(), start[stream.tell() :]
    return BARE_RATE, 1, b"" if start.startswith(b"RIFF") else start
