"""How well each candidate turn answers a question: a weighted sum of signals.

The words of a question are often in the turns around the answer ("What did you name her?" "Luna."), so most
signals look at a turn's neighbours too.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from sayso.engines.embedder import Vectors
from sayso.memory.archive import Stored
from sayso.memory.question import Question
from sayso.memory.turn import ASSISTANT, USER

Signal = NDArray[np.floating]

# From `python -m benchmarks.memory fit`.
FITTED = {
    "words": 1.2,
    "words_nearby": 6.0,
    "words_in_sitting": 1.9,
    "words_asked": 0.5,
    "meaning": 2.4,
    "meaning_asked": 1.7,
    "meaning_earlier": 0.7,
    "meaning_next": 0.5,
    "meaning_in_sitting": 2.6,
    "date": 3.8,
    "says_when": 0.7,
    "speaker": 2.7,
    "length": 0.1,
    "asks": -0.7,
    "opens_sitting": 1.2,
}
# The benchmark has no facts and no assistant, so these are set by judgement.
WEIGHTS = FITTED | {"fact": 1.5, "assistant": -1.0}

# How much a word counts when it was said this many turns before.
NEARBY = {0: 1.0, 1: 0.9, 2: 0.8, 3: 0.5, 4: 0.5, -1: 0.7, -2: 0.6}
DAY_S = 86400


@dataclass(frozen=True)
class Candidates:
    """Turns in order of id, with the vectors of the turns and of all their words."""

    turns: list[Stored]
    vectors: Vectors
    word_rows: NDArray[np.int32]
    word_vectors: Vectors


@dataclass(frozen=True)
class Match:
    signals: dict[str, Signal]
    similarity: Signal  # of the whole turn to the whole question, up to 1
    coverage: Signal  # the share of the question's telling words that the turn has, or has words like
    exact_coverage: Signal

    def scores(self) -> Signal:
        return np.sum([WEIGHTS[name] * signal for name, signal in self.signals.items()], axis=0)  # type: ignore[no-any-return]


def match(question: Question, candidates: Candidates) -> Match:
    turns = [stored.turn for stored in candidates.turns]
    rows, sittings, times, lengths = np.array(
        [(stored.row, stored.sitting, stored.at, len(stored.words)) for stored in candidates.turns]
    ).T

    def earlier(signal: Signal, steps: int) -> Signal:
        """The signal of the turn that many before, where it is at hand and in the same sitting."""
        at = np.searchsorted(rows, rows - steps).clip(max=len(rows) - 1)
        return signal[..., at] * ((rows[at] == rows - steps) & (sittings[at] == sittings))  # type: ignore[no-any-return]

    def best_in_sitting(signal: Signal) -> Signal:
        _, starts, which = np.unique(sittings, return_index=True, return_inverse=True)
        return np.maximum.reduceat(signal, starts)[which]

    exact, alike = _word_matches(question, candidates)
    telling = question.rarity * _importance(question, candidates)
    nearby = np.max([weight * earlier(alike, steps) for steps, weight in NEARBY.items()], axis=0)
    words = _of_best(telling @ alike)
    similarity = np.vecdot(candidates.vectors, question.vector)
    meaning = similarity - similarity.max() + 0.5
    asks = np.array([turn.asks for turn in turns], float)
    has_question = np.array(["?" in turn.text or "？" in turn.text for turn in turns])
    named = np.array([turn.speaker in question.speakers for turn in turns], float)
    if question.speakers:  # what the user said about Anna counts like what Anna said
        named += [turn.speaker == USER and any(name in turn.text for name in question.speakers) for turn in turns]
    time_rows = set(question.time_rows)

    signals = {
        "words": _of_best(question.rarity @ exact / (1.2 + 0.4 * lengths / 25)),
        "words_nearby": _of_best(telling @ nearby),
        "words_in_sitting": best_in_sitting(words),
        "words_asked": earlier(words * has_question, 1),
        "meaning": meaning,
        "meaning_asked": earlier(meaning * has_question, 1),
        "meaning_earlier": earlier(meaning, 2),
        "meaning_next": earlier(meaning, -1),
        "meaning_in_sitting": best_in_sitting(meaning),
        "date": _timeliness(times, question.periods),
        "says_when": np.array([not time_rows.isdisjoint(stored.words.tolist()) for stored in candidates.turns], float),
        "speaker": named / max(1, len(question.speakers)) ** 2,
        "length": np.log1p(lengths.clip(max=60)),
        "asks": asks,
        "opens_sitting": 1 / (1 + rows - sittings),
        "fact": np.array([turn.kind == "fact" for turn in turns]) * words,
        "assistant": np.array([turn.speaker == ASSISTANT for turn in turns], float),
    }
    shares = telling / telling.sum()
    return Match(signals, similarity, shares @ alike, shares @ exact)


def _word_matches(question: Question, candidates: Candidates) -> tuple[Signal, Signal]:
    """For each word of the question and each turn: whether the turn has it, and how like it the closest word is."""
    same = np.array(question.word_rows)[:, None] == candidates.word_rows
    # Not `@`, here or for other vectors: at this size it wakes a pool of threads, which stalls when the cores are busy.
    cosines = np.vecdot(question.word_vectors, candidates.word_vectors[:, None]).T
    # Any two words are somewhat alike; count only what is well beyond this word's usual likeness to others.
    usual = cosines.mean(axis=1, keepdims=True).clip(max=0.9)
    floor = usual + 0.15 * (1 - usual)
    likeness = np.maximum(((cosines - floor) / (1 - floor)).clip(0, 1), same)

    said = [stored.words if len(stored.words) else np.zeros(1, np.int32) for stored in candidates.turns]
    starts = np.cumsum([0, *map(len, said[:-1])])
    columns = np.searchsorted(candidates.word_rows, np.concatenate(said))
    alike = np.maximum.reduceat(likeness[:, columns], starts, axis=1)
    return np.logical_or.reduceat(same[:, columns], starts, axis=1).astype(np.float32), alike


def _importance(question: Question, candidates: Candidates) -> Signal:
    """A word matters as far as it means what the whole question means. This stands in for a list of stop words."""
    usual = candidates.word_vectors.mean(axis=0) @ question.vector
    return (question.word_vectors @ question.vector - usual).clip(0) + 0.05  # type: ignore[no-any-return]


def _timeliness(times: Signal, periods: list[tuple[float, float]]) -> Signal:
    """People tell of a day in the week after it, and sometimes just before."""
    days_off = [np.maximum((start - times) / 2, (times - end) / 7).clip(0) / DAY_S for start, end in periods]
    return np.exp(-np.min(days_off, axis=0)) if periods else np.zeros(len(times))


def _of_best(signal: Signal) -> Signal:
    return signal / max(signal.max(), 1e-9)
