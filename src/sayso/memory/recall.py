"""Searching long-term memory: a few candidates from the words and from the meaning, then one ranking."""

import time
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from sayso.memory.archive import Archive, Stored
from sayso.memory.meanings import Meanings
from sayso.memory.question import Question
from sayso.memory.ranking import DAY_S, Candidates, match

# The neighbours that come with each candidate.
AROUND = (-1, 0, 1, 2)
# Two statements this alike are about the same thing. Facts are short, so a changed name moves them further.
SAME_SUBJECT = {"turn": 0.6, "fact": 0.4}
# A correction is looked for among this many of the best, however few were asked for.
CORRECTED = 10


@dataclass(frozen=True)
class Hit:
    stored: Stored
    similarity: float
    coverage: float
    in_period: bool  # said on the past days that the question names


def search(question: Question, top: int, seeds: int, archive: Archive, meanings: Meanings) -> list[Hit]:
    candidates = gather(question, seeds, archive, meanings)
    if candidates is None:
        return []
    matched = match(question, candidates)
    times = np.array([stored.at for stored in candidates.turns])
    best = np.lexsort((-times, -matched.scores()))[: max(top, CORRECTED)].tolist()  # of equals, the newest

    def corrects(later: int, first: int) -> bool:
        new, old = candidates.turns[later], candidates.turns[first]
        return bool(
            (new.at, new.row) > (old.at, old.row)
            and new.turn.speaker == old.turn.speaker
            and not new.turn.asks
            and candidates.vectors[later] @ candidates.vectors[first] > SAME_SUBJECT[old.turn.kind]
            and matched.exact_coverage[later] >= 0.9 * matched.exact_coverage[first]
            and matched.coverage[later] >= 0.75 * matched.coverage[first]
        )

    for place, other in combinations(range(min(len(best), CORRECTED)), 2):
        if corrects(best[other], best[place]):
            best.insert(place, best.pop(other))
    return [
        Hit(
            candidates.turns[index],
            float(matched.similarity[index]),
            float(matched.coverage[index]),
            any(start <= candidates.turns[index].at < end < time.time() for start, end in question.periods),
        )
        for index in best[:top]
    ]


def gather(question: Question, seeds: int, archive: Archive, meanings: Meanings) -> Candidates | None:
    """`seeds` turns by their words and as many by their meaning, with their neighbours."""
    if not question.word_rows:
        return None
    rows = archive.best_matches(question.known.values(), seeds)
    rows += meanings.nearest(question.vector, seeds, [(start, end + 3 * DAY_S) for start, end in question.periods])
    for period in question.periods:  # these may not be embedded yet
        rows += [stored.row for stored in archive.newest(5, period)]
    turns = archive.among({row + step for row in rows for step in AROUND})
    if not turns:
        return None
    width = len(question.vector)
    # Word 0 stands for a turn that has none.
    word_rows = np.unique(np.concatenate([np.zeros(1, np.int32), *(stored.words for stored in turns)]))
    vectors = meanings.vectors("memory_turns", np.array([stored.row for stored in turns]), width)
    return Candidates(turns, vectors, word_rows, meanings.vectors("memory_words", word_rows, width))
