"""Finding the likeliest tokens: a beam search that is only as wide as the model is unsure."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from sayso.core.clock import Samples
from sayso.engines.whisper.network import Tensors

BEAMS = 3
# A beam this many nats behind the best is dropped, so clear speech costs no more than a greedy search.
REACH = 1.5
# A draft came from a beam search too, so its tokens need not each be the very likeliest.
DRAFT_REACH = 0.5
LOOP_REPEATS, LOOP_TOKENS = 4, 14

Decode = Callable[[list[list[int]], Tensors], tuple[Samples, Tensors]]


@dataclass(frozen=True)
class Beam:
    tokens: tuple[int, ...] = ()
    score: float = 0
    # The scores of the last two steps, from which the caller judges how the sentence ends.
    ending: tuple[Samples, ...] = ()

    def then(self, token: int, scores: Samples) -> "Beam":
        return Beam((*self.tokens, token), self.score + float(scores[token]), (*self.ending[-1:], scores))

    @property
    def mean_score(self) -> float:
        return self.score / len(self.tokens)


@dataclass(frozen=True)
class Search:
    decode: Decode
    end: int
    """The end-of-text token. Those above it are not text."""
    banned: NDArray[np.int64]
    longest: int

    def run(self, draft: list[int], scores: Samples, past: Tensors) -> Beam:
        """`scores` and `past` come from one pass over the prompt and the draft. The result ends in `end`."""
        beam = Beam()
        for token, row in zip(draft, scores, strict=False):
            if self._allowed(row).max() - row[token] > DRAFT_REACH:
                break
            beam = beam.then(token, row)
        unused = len(draft) - len(beam.tokens)
        past = {name: value[:, :, : value.shape[2] - unused] for name, value in past.items()}
        return self._continue([beam], scores[len(beam.tokens)][None], past)

    def _continue(self, beams: list[Beam], scores: Samples, past: Tensors) -> Beam:
        finished: list[Beam] = []
        while True:
            options = [
                (index, beam.then(token, scores[index]))
                for index, beam in enumerate(beams)
                for token in self._likely(scores[index])
            ]
            options.sort(key=lambda option: -option[1].score)
            floor = max(beam.score for beam in [options[0][1], *finished]) - REACH
            live = []
            for index, beam in options[:BEAMS]:
                if beam.tokens[-1] == self.end:
                    finished.append(beam)
                elif (once := before_loop(beam.tokens)) or len(beam.tokens) >= self.longest:
                    finished.append(Beam((*(once or beam.tokens), self.end), beam.score - REACH, beam.ending))
                elif beam.score > floor:
                    live.append((index, beam))
            if not live:
                return max(finished, key=lambda beam: beam.mean_score)
            parents = [index for index, _ in live]
            if parents != list(range(len(beams))):
                past = {name: value[parents] for name, value in past.items()}
            beams = [beam for _, beam in live]
            scores, past = self.decode([[beam.tokens[-1]] for beam in beams], past)
            scores = scores[:, 0]

    def _allowed(self, scores: Samples) -> Samples:
        scores[self.banned] = -np.inf
        return scores[: self.end + 1]

    def _likely(self, scores: Samples) -> list[int]:
        allowed = self._allowed(scores)
        return [int(token) for token in np.flatnonzero(allowed > allowed.max() - REACH)]


def before_loop(tokens: tuple[int, ...]) -> tuple[int, ...] | None:
    """If the tokens have fallen into repeating a phrase, those up to the end of its first saying."""
    for period in range(1, len(tokens) // LOOP_REPEATS + 1):
        run = 0
        while run + period < len(tokens) and tokens[-1 - run] == tokens[-1 - run - period]:
            run += 1
        if run + period >= max(LOOP_TOKENS, LOOP_REPEATS * period):
            return tokens[: len(tokens) - run]
    return None
