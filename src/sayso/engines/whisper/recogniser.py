"""Whisper as a recogniser."""

import json
import math
import re
from functools import partial
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer

from sayso.core.clock import RATE, Samples
from sayso.core.errors import BadUsage
from sayso.engines import hub
from sayso.engines.recogniser import Transcript
from sayso.engines.runtime import Cancel, has_gpu
from sayso.engines.whisper.network import Encoding, Network
from sayso.engines.whisper.search import Beam, Search

AUTO = "auto"
ENGLISH_ONLY_SIZES = ("tiny", "base", "small", "medium")
FORMAT = 1
TOKENS_PER_SECOND = 12
# The end of a draft was heard cut short, so it is worked out afresh.
UNTRUSTED_DRAFT_TOKENS = 3
FULL_STOPS = ".?!。？！"
FULL_STOP = re.compile(f"(?<![.])[{FULL_STOPS}]\\W?(?<![.][.])$")


def source_of(size: str, language: str) -> str:
    """Where the weights are. `size` may itself be a repository or a folder."""
    if Path(size).name != size:
        return size
    return f"openai/whisper-{size}{'.en' if language == 'en' and size in ENGLISH_ONLY_SIZES else ''}"


class Whisper:
    quick = True

    def __init__(self, source: str, language: str) -> None:
        gpu = has_gpu()
        folder = hub.converted(f"{source}-{'float' if gpu else 'int8'}-{FORMAT}", partial(_convert, source, not gpu))
        self.network = Network(folder, gpu)
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._ids = json.loads((folder / "generation_config.json").read_bytes())
        self._languages = {name.strip("<|>"): token for name, token in self._ids.get("lang_to_id", {}).items()}
        if language not in ([AUTO, *self._languages] if self._languages else ["en"]):
            raise BadUsage(f"{source} does not know the language '{language}'. Use a code such as en, zh or ru.")
        self._language = language
        self._end = self._ids["eos_token_id"]
        self._banned = np.array([token for token in self._ids["suppress_tokens"] if token < self._end])
        self._full_stops = [tokens[0] for mark in FULL_STOPS if len(tokens := self._encode(mark)) == 1]

    def recognise(self, audio: Samples, draft: Transcript | None = None, cancel: Cancel | None = None) -> Transcript:
        encoding = self.network.encode(audio, cancel)
        language = self._detect_language(encoding) if self._language == AUTO else self._language
        prompt = self._prompt(language)
        guess = self._encode(" " + draft.text)[:-UNTRUSTED_DRAFT_TOKENS] if draft else []
        decode = partial(self.network.decode, encoding, cancel=cancel)
        scores, past = decode([prompt + guess], self.network.no_past)
        no_speech = math.exp(scores[0, 0, self._ids["no_timestamps_token_id"] - 1])
        search = Search(decode, self._end, self._banned, longest=10 + len(audio) * TOKENS_PER_SECOND // RATE)
        best = search.run(guess, scores[0, len(prompt) - 1 :], past)
        text = self._tokenizer.decode(best.tokens[:-1]).strip()
        # Whisper's own rule for a window that holds no speech.
        if (no_speech > 0.6 and best.mean_score < -1) or not any(map(str.isalnum, text)):
            return Transcript("", language)
        return Transcript(text, language, self._finished(best))

    def _prompt(self, language: str) -> list[int]:
        task = [self._languages[language], self._ids["task_to_id"]["transcribe"]] if self._languages else []
        return [self._ids["decoder_start_token_id"], *task, self._ids["no_timestamps_token_id"]]

    def _detect_language(self, encoding: Encoding) -> str:
        scores, _ = self.network.decode(encoding, [[self._ids["decoder_start_token_id"]]], self.network.no_past)
        return str(max(self._languages, key=lambda code: scores[0, 0, self._languages[code]]))

    def _finished(self, beam: Beam) -> float:
        """The chance of a full stop straight after the last word."""
        last = self._tokenizer.decode(beam.tokens[-2:-1])
        stops = {*self._full_stops, beam.tokens[-2]} if FULL_STOP.search(last) else {*self._full_stops}
        return float(np.exp(beam.ending[-1 if last[-1:].isalnum() else 0][list(stops)]).sum())

    def _encode(self, text: str) -> list[int]:
        return list(self._tokenizer.encode(text, add_special_tokens=False).ids)


def _convert(source: str, quantise: bool, folder: Path) -> None:
    from sayso.engines.whisper.convert import convert

    convert(source, folder, quantise)
