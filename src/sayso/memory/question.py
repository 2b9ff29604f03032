"""A query taken apart: whom it names, when it speaks of, and what it asks about."""

import math
import re
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta

import numpy as np

from sayso.engines.embedder import Vectors, as_heard
from sayso.memory.archive import Archive, Word
from sayso.memory.dates import mention, time_words
from sayso.memory.meanings import Meanings
from sayso.memory.words import UNSPACED, stem, words

MAX_CHARACTERS = 1000
MAX_WORDS = 32
# Words that were never stored have to be embedded while the user waits.
MAX_NEW_WORDS = 4


@dataclass(frozen=True)
class Question:
    speakers: set[str]
    periods: list[tuple[float, float]]  # in Unix seconds
    vector: Vectors
    known: dict[str, Word]  # those of its words and names that some turn has
    time_rows: list[int]  # the words that say when something happened
    # One entry for each word that it asks about:
    word_rows: list[int]  # 0 where no turn has it
    word_vectors: Vectors
    rarity: Vectors


def understand(query: str, language: str, today: date, archive: Archive, meanings: Meanings) -> Question:
    topic = query = query[:MAX_CHARACTERS]
    periods = []
    if when := mention(query, language, today):
        topic = when.rest
        periods = [(_midnight(first), _midnight(last + timedelta(1))) for first, last in when.spans]
        if when.yearly:  # "in May" is the last May in which anything was said
            lived = (period for period in periods if archive.newest(1, period))
            periods = [next(lived, periods[0])]
    speakers = {name for name in archive.speakers() if _is_named(name, query)}
    for name in speakers:
        topic = re.sub(_name_pattern(name) + r"(?:['’]s)? ?", "", topic, flags=re.IGNORECASE)
    if not words(topic):
        topic = query

    spelled = dict(list({stem(word): word for word in words(topic)}.items())[:MAX_WORDS])
    known = archive.words({stem(word) for word in words(query)})
    rows = [known[root].row if root in known else 0 for root in spelled]
    # Unless something was cut out, the router has just embedded this very sentence.
    vector = meanings.embed([as_heard(topic)])[0]

    stored = np.unique(np.array(rows, np.int64))
    word_vectors = meanings.vectors("memory_words", stored, len(vector))[np.searchsorted(stored, rows)]
    texts = list(spelled.values())
    new = sorted(np.flatnonzero(~word_vectors.any(axis=1)), key=lambda index: -len(texts[index]))[:MAX_NEW_WORDS]
    if new:
        word_vectors[new] = meanings.embed([texts[index] for index in new])
    size = archive.size()
    rarities = [rarity(known[root].turns if root in known else 0, size) for root in spelled]
    time_rows = [word.row for word in archive.words(time_words(query, language)).values()]
    return Question(speakers, periods, vector, known, time_rows, rows, word_vectors, np.array(rarities, np.float32))


def rarity(turns: int, size: int) -> float:
    """Inverse document frequency. A small store cannot tell rare from common, so it counts as a larger one."""
    return math.log((max(size, 50) + 1) / (turns + 0.5))


def _is_named(speaker: str, query: str) -> bool:
    """Labels such as "user" and "me" are not names."""
    if len(speaker) < 2 or speaker.islower() or speaker.casefold()[:2] not in query.casefold():
        return False
    return re.search(_name_pattern(speaker), query, re.IGNORECASE) is not None


def _name_pattern(speaker: str) -> str:
    """The whole name or its first word, with any Russian ending."""
    first = speaker.split()[0] if speaker.replace(" ", "").isalpha() else speaker
    inflected = f"|{stem(first.casefold())}[а-я]{{1,2}}" if re.fullmatch("[А-я]{3,}", first) else ""
    letter = rf"[^\W{UNSPACED}]"
    return f"(?<!{letter})(?:{re.escape(speaker)}|{re.escape(first)}{inflected})(?!{letter})"


def _midnight(day: date) -> float:
    return datetime.combine(max(day, date(1971, 1, 1)), time()).timestamp()
