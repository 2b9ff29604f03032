"""Scoring a sentence against example phrases, by kernel ridge regression.

Two sentences are alike by their meaning (an embedding, shared by all languages) plus by their words (which tell
"turn on" from "turn off"). Fitting is one linear solve. Chat has no score of its own to learn: it is what remains,
so a sentence that is like no example is chat.
"""

import math
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from sayso.core.language import Language
from sayso.engines.embedder import Embedder, Vectors, as_heard
from sayso.mind.parsing.plain import plain

CHAT = "chat"
SHARPNESS = 3.0  # how fast likeness of meaning falls off
WORDS_WEIGHT = 0.5
RIDGE = 0.1
STEM = 6  # letters; drops most Russian endings
PAIR, CUE = 0.7, 1.5  # weights beside a single word's 1
# Patterns whose match counts as a word, the same in every language.
CUES = (
    "timer", "alarm", "length", "about_time", "about_date", "mentions_weather", "about_rain", "about_snow",
    "about_temperature", "remember", "delegate_coding", "mentions_file", "mentions_web", "mentions_tidying",
    "mentions_computer", "indoors", "web_search",
)  # fmt: skip


@dataclass(frozen=True)
class Example:
    text: str
    intent: str
    language: Language


@dataclass(frozen=True)
class Classifier:
    intents: NDArray[np.str_]
    meanings: Vectors  # one row for each example
    by_meaning: Vectors  # what likeness to each example adds to each intent
    features: NDArray[np.uint32]  # sorted
    by_feature: Vectors

    @classmethod
    def fit(cls, examples: Sequence[Example], embedder: Embedder) -> "Classifier":
        intents = np.array(sorted({example.intent for example in examples} - {CHAT}))
        wanted = np.array([intents == example.intent for example in examples], np.float32)
        meanings = embedder.embed([as_heard(example.text) for example in examples])
        found = [_features(plain(example.text, example.language), example.language) for example in examples]
        features = np.array(sorted(set().union(*found)), np.uint32)
        words = np.zeros((len(examples), len(features)), np.float32)
        for row, weights in zip(words, found, strict=True):
            row[features.searchsorted(list(weights))] = list(weights.values())
        likeness = _alike(meanings @ meanings.T) + WORDS_WEIGHT * (words @ words.T)
        solved = np.linalg.solve(likeness + RIDGE * np.eye(len(examples)), wanted).astype(np.float32)
        return cls(intents, meanings, solved, features, WORDS_WEIGHT * (words.T @ solved))

    def scores(self, text: str, plain_text: str, language: Language, embedder: Embedder) -> dict[str, float]:
        """About 1 for an intent that fits and 0 for one that does not, best first."""
        # einsum stays on this thread, where BLAS would wake a pool that then spins beside the speech models.
        cosines = np.einsum("ij,j", self.meanings, embedder.embed([as_heard(text)])[0])
        scores = np.einsum("i,ij", _alike(cosines), self.by_meaning)
        for feature, weight in _features(plain_text, language).items():
            row = self.features.searchsorted(np.uint32(feature))
            if row < len(self.features) and self.features[row] == feature:
                scores += weight * self.by_feature[row]
        return {str(self.intents[index]): float(scores[index]) for index in np.argsort(-scores)}

    def save(self, path: Path) -> None:
        np.savez(path, **vars(self))

    @classmethod
    def load(cls, path: Path) -> "Classifier":
        with np.load(path) as arrays:
            return cls(**arrays)


def stems(plain_text: str, language: Language) -> list[str]:
    return ["0" if word[0].isdigit() else word[:STEM] for word in language.words(plain_text)]


def _alike(cosines: Vectors) -> Vectors:
    return np.asarray(np.exp(SHARPNESS * (cosines - 1)))


def _features(plain_text: str, language: Language) -> dict[int, float]:
    words = stems(plain_text, language)
    weights = (
        dict.fromkeys(words, 1.0)
        | {f"{first} {second}": PAIR for first, second in pairwise(["^", *words, "$"])}
        | {f"#{cue}": CUE for cue in CUES if language.has(cue, plain_text)}
    )
    length = math.hypot(*weights.values())
    return {zlib.crc32(name.encode(errors="replace")): weight / length for name, weight in weights.items()}
