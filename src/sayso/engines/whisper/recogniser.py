"""Whisper as a recogniser."""

import json
import math
import re
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer

from sayso.core.clock import RATE, Samples
from sayso.core.errors import BadUsage
from sayso.core.language import language, respelled
from sayso.core.locales import AUTO
from sayso.engines import hub
from sayso.engines.recogniser import Transcript, as_user_writes
from sayso.engines.runtime import Cancel, has_gpu
from sayso.engines.whisper.languages import Languages
from sayso.engines.whisper.network import FRAME, THOROUGH, Encoding, Network, Tensors
from sayso.engines.whisper.search import Beam, Search

ENGLISH_ONLY_SIZES = ("tiny", "base", "small", "medium")
FORMAT = 1
TOKENS_PER_SECOND = 12
# Learned from subtitles, and written for a hiss such as the end of "pets" when a turn is cut there.
SIGN_OFF = re.compile(r"thank(?:s| you) for (?:watching|listening)\W*", re.IGNORECASE)
# The end of a draft was heard cut short, so it is worked out afresh.
UNTRUSTED_DRAFT_TOKENS = 3
# Below this mean score a multilingual model may have lost its place, for want of padding.
LOST = -0.8
# People say "timer" to Sayso far more often than in what Whisper learnt from, where "time for" and "tire" win.
FAVOUR = 2.0
FULL_STOPS = ".?!。？！"
FULL_STOP = re.compile(f"(?<![.])[{FULL_STOPS}]\\W?(?<![.][.])$")


def source_of(size: str, tag: str) -> str:
    """Where the weights are. `size` may itself be a repository or a folder."""
    if Path(size).name != size:
        return size
    return f"openai/whisper-{size}{'.en' if tag == 'en' and size in ENGLISH_ONLY_SIZES else ''}"


@dataclass(frozen=True)
class Reading:
    transcript: Transcript
    beam: Beam


class Whisper:
    quick = True

    def __init__(self, source: str, tag: str) -> None:
        """`tag` is the `language` setting."""
        gpu = has_gpu()
        folder = hub.converted(f"{source}-{'float' if gpu else 'int8'}-{FORMAT}", partial(_convert, source, not gpu))
        self.network = Network(folder, gpu)
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._ids = json.loads((folder / "generation_config.json").read_bytes())
        self._languages = {name.strip("<|>"): token for name, token in self._ids.get("lang_to_id", {}).items()}
        self._tag, self._usual = tag, language(tag).code
        if (AUTO if tag == AUTO else self._usual) not in ([AUTO, *self._languages] if self._languages else ["en"]):
            raise BadUsage(f"{source} does not know the language '{tag}'. Choose another in ear.model.")
        self._spoken = Languages(self._languages, self._usual) if tag == AUTO else None
        self._start, self._end = self._ids["decoder_start_token_id"], self._ids["eos_token_id"]
        self._banned = np.array([token for token in self._ids["suppress_tokens"] if token < self._end])
        self._full_stops = [tokens[0] for mark in FULL_STOPS if len(tokens := self._encode(mark)) == 1]
        favoured = language(tag).data["models"].get("whisper_favours", [])
        forms = [self._encode(f" {form}") for word in favoured for form in (word, word.capitalize())]
        self._favoured = [tokens[0] for tokens in forms if len(tokens) == 1]

    def recognise(self, audio: Samples, draft: Transcript | None = None, cancel: Cancel | None = None) -> Transcript:
        encoding = self.network.encode(audio, cancel)
        # Where the sound leaves the language in doubt, the one in which it makes the likelier words wins.
        readings = [(odds, self._read(encoding, code, draft, cancel)) for code, odds in self._likely(encoding, cancel)]
        _, best = max(readings, key=lambda each: (bool(each[1].transcript.text), each[0] + each[1].beam.score))
        if self._languages and best.beam.mean_score < LOST:
            again = self._read(self.network.encode(audio, cancel, THOROUGH), best.transcript.language, None, cancel)
            best = max(best, again, key=lambda reading: reading.beam.mean_score)
        return best.transcript

    def _likely(self, audio: Encoding, cancel: Cancel | None) -> list[tuple[str, float]]:
        if not self._spoken:
            return [(self._usual, 0)]
        scores, _ = self.network.decode(audio, [[self._start]], self.network.no_past, cancel)
        return self._spoken.likely(scores[0, 0], len(audio.frames) * FRAME / RATE)

    def _read(self, audio: Encoding, code: str, draft: Transcript | None, cancel: Cancel | None) -> Reading:
        prompt, guess = self._prompt(code), self._guess(draft) if draft and draft.language == code else []
        decode = partial(self._decode, audio, cancel)
        scores, past = decode([prompt + guess], self.network.no_past)
        no_speech = math.exp(scores[0, prompt.index(self._start), self._ids["no_timestamps_token_id"] - 1])
        longest = 10 + len(audio.frames) * FRAME * TOKENS_PER_SECOND // RATE
        best = Search(decode, self._end, self._banned, longest).run(guess, scores[0, len(prompt) - 1 :], past)
        # A Chinese character may take several tokens, and a search that is cut short leaves half of one.
        text = self._tokenizer.decode(best.tokens[:-1]).replace("\ufffd", "").strip()
        # Whisper's own rule for a window that holds no speech lets a breath through as "Bye!". The English models
        # give real words a few hundredths at most, so with them a doubted word or two can go as well.
        breath = not self._languages and no_speech > 0.3 and len(text.split()) <= 2
        hiss = no_speech > 0.03 and SIGN_OFF.fullmatch(text)
        if (no_speech > 0.6 and best.mean_score < -1) or breath or hiss or not any(map(str.isalnum, text)):
            return Reading(Transcript("", code), best)
        return Reading(Transcript(as_user_writes(text, code, self._tag), code, self._finished(best, text)), best)

    def _decode(
        self, audio: Encoding, cancel: Cancel | None, tokens: list[list[int]], past: Tensors
    ) -> tuple[Samples, Tensors]:
        scores, past = self.network.decode(audio, tokens, past, cancel)
        scores[..., self._favoured] = np.minimum(0, scores[..., self._favoured] + FAVOUR)
        return scores, past

    def _prompt(self, code: str) -> list[int]:
        hint = language(code).data["models"].get("whisper_hint")
        before = [self._ids["prev_sot_token_id"], *self._encode(f" {hint}")] if hint else []
        task = [self._languages[code], self._ids["task_to_id"]["transcribe"]] if self._languages else []
        return [*before, self._start, *task, self._ids["no_timestamps_token_id"]]

    def _guess(self, draft: Transcript) -> list[int]:
        """The tokens that Whisper would have written the draft in."""
        text = respelled(draft.text, False).replace("，", ",") if draft.language == "zh" else f" {draft.text}"
        return self._encode(text)[:-UNTRUSTED_DRAFT_TOKENS]

    def _finished(self, beam: Beam, text: str) -> float:
        """The chance of a full stop straight after the last word."""
        last = self._tokenizer.decode(beam.tokens[-2:-1])
        stops = {*self._full_stops, beam.tokens[-2]} if FULL_STOP.search(last) else {*self._full_stops}
        return float(np.exp(beam.ending[-1 if text[-1].isalnum() else 0][list(stops)]).sum())

    def _encode(self, text: str) -> list[int]:
        return list(self._tokenizer.encode(text, add_special_tokens=False).ids)


def _convert(source: str, quantise: bool, folder: Path) -> None:
    from sayso.engines.whisper.convert import convert

    convert(source, folder, quantise)
