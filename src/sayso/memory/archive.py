"""Every stored turn, with its full-text index, in SQLite."""

import json
import math
import sqlite3
import threading
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sayso.memory.turn import Turn
from sayso.memory.words import stem, words
from sayso.store import database

# A longer silence ends a conversation.
SITTING_GAP_S = 1800
# Turns written under one hold of the write lock, which other processes wait for.
BATCH = 2000
# The index ranks about a thousand matches in a millisecond.
MATCHES_RANKED = 2500

AMONG = "IN (SELECT value FROM json_each(?))"
_TURNS = "SELECT id, name, speaker, text, time, kind, meeting, at, sitting, words FROM memory_turns"


@dataclass(frozen=True, slots=True)
class Stored:
    row: int
    turn: Turn
    at: float
    sitting: int
    words: NDArray[np.int32]


@dataclass(frozen=True, slots=True)
class Word:
    row: int
    turns: int


class Archive:
    """Each thread has its own connection, so a search never waits for a write."""

    def __init__(self, patience_s: float = database.BUSY_TIMEOUT_S) -> None:
        self._patience_s = patience_s
        self._threads = threading.local()

    def rows(self, statement: str, *values: object) -> list[Any]:
        """A list among the values fills an `AMONG`."""
        with self._connection() as connection:
            cursor = connection.cursor()
            cursor.row_factory = None
            bound = [json.dumps(value) if isinstance(value, list) else value for value in values]
            return cursor.execute(statement, bound).fetchall()

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        with self._connection() as connection, database.transaction(connection):
            yield connection

    def add(self, turns: Sequence[Turn]) -> int:
        """Stores those that are not there yet, and counts them."""
        return sum(self._add(turns[start : start + BATCH]) for start in range(0, len(turns), BATCH))

    def where(self, condition: str, *values: object) -> list[Stored]:
        return [
            Stored(
                row,
                Turn(speaker, text, datetime.fromisoformat(time), name, kind, meeting),
                at,
                sitting,
                np.frombuffer(said, "<i4"),
            )
            for row, name, speaker, text, time, kind, meeting, at, sitting, said in self.rows(
                f"{_TURNS} WHERE {condition}", *values
            )
        ]

    def among(self, rows: Iterable[int]) -> list[Stored]:
        return self.where(f"id {AMONG} ORDER BY id", list(rows))

    def newest(self, limit: int, period: tuple[float, float] = (0, math.inf), **columns: str) -> list[Stored]:
        """Of the turns in a span of Unix seconds that have these values, such as `speaker=USER`."""
        condition = "".join(f"{column} = ? AND " for column in columns) + "at >= ? AND at < ?"
        return self.where(f"{condition} ORDER BY at DESC, id DESC LIMIT ?", *columns.values(), *period, limit)

    def everything(self) -> Iterator[Turn]:
        last = 0
        while batch := self.where("id > ? ORDER BY id LIMIT ?", last, BATCH):
            yield from (stored.turn for stored in batch)
            last = batch[-1].row

    def count(self) -> int:
        return int(self.rows("SELECT count(*) FROM memory_turns")[0][0])

    def size(self) -> int:
        """The highest id: about the count, without reading a whole index."""
        return int(self.rows("SELECT coalesce(max(id), 0) FROM memory_turns")[0][0])

    def forgettings(self) -> int:
        return int(self.rows("SELECT forgettings FROM memory_state")[0][0])

    def speakers(self) -> list[str]:
        return [name for (name,) in self.rows("SELECT name FROM memory_speakers")]

    def meetings(self) -> list[str]:
        return [name for (name,) in self.rows("SELECT DISTINCT meeting FROM memory_turns WHERE meeting != ''")]

    def words(self, stems: Iterable[str]) -> dict[str, Word]:
        found = self.rows(f"SELECT stem, id, turns FROM memory_words WHERE stem {AMONG}", list(stems))
        return {text: Word(row, turns) for text, row, turns in found}

    def with_all(self, wanted: Iterable[int], limit: int = -1) -> list[int]:
        """The newest turns that have each of these words."""
        statement = "SELECT rowid FROM memory_text(?) ORDER BY rowid DESC LIMIT ?"
        return [row for (row,) in self.rows(statement, _tokens(wanted), limit)]

    def best_matches(self, wanted: Iterable[Word], limit: int) -> list[int]:
        """By BM25, on as many of the rarest words as can be ranked in a fixed time."""
        rarest = sorted(wanted, key=lambda word: word.turns)
        affordable = rarest[: np.searchsorted(np.cumsum([word.turns for word in rarest]), MATCHES_RANKED)]
        if not affordable:
            return self.with_all([word.row for word in rarest[:2]], limit) if rarest else []
        statement = "SELECT rowid FROM memory_text(?) ORDER BY bm25(memory_text), rowid DESC LIMIT ?"
        return [row for (row,) in self.rows(statement, " OR ".join(str(word.row) for word in affordable), limit)]

    def delete(self, doomed: Sequence[Stored]) -> None:
        """Within `writing`. The index keeps the words until it is optimised, and the file until it is vacuumed."""
        with self._connection() as connection:
            connection.executemany(
                "INSERT INTO memory_text (memory_text, rowid, words) VALUES ('delete', ?, ?)",
                [(stored.row, _tokens(stored.words.tolist())) for stored in doomed],
            )
            uses = Counter(word for stored in doomed for word in set(stored.words.tolist()))
            connection.executemany(
                "UPDATE memory_words SET turns = turns - ? WHERE id = ?", [(n, word) for word, n in uses.items()]
            )
        self.rows(f"DELETE FROM memory_turns WHERE id {AMONG}", [stored.row for stored in doomed])
        self.rows(f"DELETE FROM memory_words WHERE turns = 0 AND id {AMONG}", list(uses))

    def _add(self, turns: Sequence[Turn]) -> int:
        with self.writing() as connection:
            new = {(turn.id, turn.time.timestamp(), turn.speaker, turn.text): turn for turn in turns}
            same = "SELECT 1 FROM memory_turns WHERE name = ? AND at = ? AND speaker = ? AND text = ?"
            fresh = [turn for key, turn in new.items() if not connection.execute(same, key).fetchone()]
            numbered = self._count_words(connection, [words(turn.text) for turn in fresh])
            latest = self.rows("SELECT at, meeting, sitting FROM memory_turns ORDER BY id DESC LIMIT 1")
            before, meeting, sitting = latest[0] if latest else (0, None, 0)
            row = self.rows("SELECT coalesce(max(seq), 0) FROM sqlite_sequence WHERE name = 'memory_turns'")[0][0]
            for turn, said in zip(fresh, numbered, strict=True):
                row, at = row + 1, turn.time.timestamp()
                if turn.meeting != meeting or abs(at - before) > SITTING_GAP_S:
                    sitting = row
                before, meeting = at, turn.meeting
                given = turn.id, turn.speaker, turn.text, turn.time.isoformat(), turn.kind, meeting
                connection.execute(
                    "INSERT INTO memory_turns VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                    (row, *given, at, sitting, np.array(said, "<i4").tobytes()),
                )
                connection.execute("INSERT INTO memory_text (rowid, words) VALUES (?, ?)", (row, _tokens(said)))
            connection.executemany("INSERT OR IGNORE INTO memory_speakers VALUES (?)", {(t.speaker,) for t in fresh})
        return len(fresh)

    def _count_words(self, connection: sqlite3.Connection, texts: list[list[str]]) -> list[list[int]]:
        """Adds the texts to the vocabulary, and returns them as ids of words."""
        stemmed = {word: stem(word) for text in texts for word in text}
        spelled = {root: word for word, root in reversed(stemmed.items())}
        uses = Counter(root for text in texts for root in dict.fromkeys(map(stemmed.get, text)))
        known = self.words(spelled)
        connection.executemany(
            "INSERT INTO memory_words (stem, text, turns) VALUES (?, ?, 0)",
            [(root, word) for root, word in spelled.items() if root not in known],
        )
        known = self.words(spelled)
        connection.executemany(
            "UPDATE memory_words SET turns = turns + ? WHERE id = ?",
            [(uses[root], word.row) for root, word in known.items()],
        )
        return [[known[stemmed[word]].row for word in text] for text in texts]

    @contextmanager
    def _connection(self) -> Iterator[sqlite3.Connection]:
        if not hasattr(self._threads, "connection"):
            self._threads.connection = database.connect(self._patience_s)
        try:
            yield self._threads.connection
        except sqlite3.DatabaseError as error:
            raise database.explained(error) from None


def _tokens(said: Iterable[int]) -> str:
    return " ".join(map(str, said))
