"""The vectors of stored turns and words: making them, and finding the nearest.

Only their signs are held in memory, 48 bytes a turn for the default model. Differing bits pick the candidates,
whose full vectors are then read from the database.
"""

import logging
import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from sayso.core.errors import SaysoError
from sayso.engines.embedder import Embedder, Vectors
from sayso.memory.archive import AMONG, Archive

log = logging.getLogger(__name__)

Table = Literal["memory_turns", "memory_words"]
TABLES: tuple[Table, ...] = ("memory_turns", "memory_words")
LOAD_BATCH = 1000
_MADE_BY = "(SELECT model FROM memory_state) = ?"


class Meanings:
    def __init__(self, archive: Archive, embedder: Embedder) -> None:
        self._archive = archive
        self._embedder = embedder
        self._works = True
        self._loading = threading.Lock()
        self._signs = _Signs(forgettings=0)

    def embed(self, texts: Sequence[str]) -> Vectors:
        """With no model, vectors have no width: everything is equally unlike, and words alone decide."""
        if self._works:
            try:
                return self._embedder.embed(texts)
            except SaysoError as error:
                self._works = False
                log.warning("%s Memory is searched by its words alone.", error)
        return np.zeros((len(texts), 0), np.float32)

    def backlog(self) -> int:
        """How many turns and words are still to be embedded."""
        return sum(self._archive.rows(f"SELECT count(*) {self._waiting(table)}")[0][0] for table in TABLES)

    def index(self, limit: int, threads: int = 1) -> int:
        """Embeds the next few turns or words, and counts them. The first call drops another model's vectors."""
        for table in TABLES:
            waiting = self._archive.rows(f"SELECT id, text {self._waiting(table)} ORDER BY id LIMIT ?", limit)
            if waiting and self.embed([""]).size:
                ours = self._ours()
                vectors = self._embed_all([text for _, text in waiting], threads)
                return self._store(table, [row for row, _ in waiting], vectors, ours)
        return 0

    def vectors(self, table: Table, rows: NDArray[np.integer], width: int) -> Vectors:
        """For ids in rising order. One that is not embedded yet gets zeros."""
        vectors = np.zeros((len(rows), width), np.float32)
        statement = f"SELECT id, vector FROM {table}_vectors WHERE {_MADE_BY} AND id {AMONG}"
        if width and (found := self._archive.rows(statement, self._embedder.name, rows.tolist())):
            ids, blobs = zip(*found, strict=True)
            vectors[np.searchsorted(rows, ids)] = _unpack(blobs)
            vectors /= np.sqrt(np.vecdot(vectors, vectors)).clip(1)[:, None]
        return vectors

    def nearest(self, vector: Vectors, limit: int, periods: Sequence[tuple[float, float]]) -> list[int]:
        """The nearest turns of all time, and as many from each period."""
        with self._loading:
            rows, times, signs = self._caught_up().arrays()
        if not len(rows) or not vector.size:
            return []
        distances = np.zeros(len(rows), np.uint16)
        for column, bits in zip(signs, _signs(vector[None])[:, 0], strict=True):
            distances += np.bitwise_count(column ^ bits)
        found = rows[_smallest(distances, limit)].tolist()
        for start, end in periods:
            inside = np.flatnonzero((times >= start) & (times < end))
            found += rows[inside[_smallest(distances[inside], limit)]].tolist()
        return list(found)

    def _embed_all(self, texts: list[str], threads: int) -> Vectors:
        with ThreadPoolExecutor(threads) as pool:
            share = -(-len(texts) // threads)
            shares = (texts[start : start + share] for start in range(0, len(texts), share))
            return np.concatenate(list(pool.map(self.embed, shares)))

    def _ours(self) -> bool:
        return bool(self._archive.rows(f"SELECT 1 WHERE {_MADE_BY}", self._embedder.name))

    def _waiting(self, table: Table) -> str:
        return f"FROM {table} WHERE id > " + (
            f"(SELECT coalesce(max(id), 0) FROM {table}_vectors)" if self._ours() else "0"
        )

    def _store(self, table: Table, rows: list[int], vectors: Vectors, were_ours: bool) -> int:
        scaled = np.rint(vectors * (127 / np.abs(vectors).max(axis=1, keepdims=True))).astype(np.int8)
        with self._archive.writing() as connection:
            if not self._ours():
                if were_ours:  # a process with another model has just begun again: do not fight it
                    self._works = False
                    return 0
                for emptied in TABLES:
                    connection.execute(f"DELETE FROM {emptied}_vectors")
                connection.execute("UPDATE memory_state SET model = ?", [self._embedder.name])
            connection.executemany(
                f"INSERT OR IGNORE INTO {table}_vectors SELECT id, ? FROM {table} WHERE id = ?",
                zip(map(bytes, scaled), rows, strict=True),
            )
        return len(rows)

    def _caught_up(self) -> "_Signs":
        """With what any process has embedded since, and without what it has forgotten."""
        if (forgettings := self._archive.forgettings()) != self._signs.forgettings:
            self._signs = _Signs(forgettings)
        while found := self._archive.rows(
            "SELECT id, at, vector FROM memory_turns_vectors CROSS JOIN memory_turns USING (id)"
            f" WHERE {_MADE_BY} AND id > ? ORDER BY id LIMIT ?",
            self._embedder.name,
            self._signs.last_row,
            LOAD_BATCH,
        ):
            rows, times, blobs = zip(*found, strict=True)
            self._signs.extend(rows, times, _signs(_unpack(blobs)))
        return self._signs


class _Signs:
    """The id, time and signs of each embedded turn, in arrays with room to grow."""

    def __init__(self, forgettings: int) -> None:
        self.forgettings = forgettings
        self.last_row = self._count = 0
        self._rows = np.zeros(0, np.int64)
        self._times = np.zeros(0, np.float64)
        self._signs = np.zeros((0, 0), np.uint64)

    def arrays(self) -> tuple[NDArray[np.int64], NDArray[np.float64], NDArray[np.uint64]]:
        return self._rows[: self._count], self._times[: self._count], self._signs[:, : self._count]

    def extend(self, rows: Sequence[int], times: Sequence[float], signs: NDArray[np.uint64]) -> None:
        start, end = self._count, self._count + len(rows)
        if end > len(self._rows):
            more = LOAD_BATCH + end // 4
            self._rows, self._times = np.pad(self._rows, (0, more)), np.pad(self._times, (0, more))
            self._signs = np.pad(self._signs, ((0, len(signs) - len(self._signs)), (0, more)))
        self._rows[start:end], self._times[start:end], self._signs[:, start:end] = rows, times, signs
        self._count, self.last_row = end, rows[-1]


def _unpack(blobs: Sequence[bytes]) -> NDArray[np.int8]:
    return np.frombuffer(b"".join(blobs), np.int8).reshape(len(blobs), -1)


def _signs(vectors: Vectors | NDArray[np.int8]) -> NDArray[np.uint64]:
    """A column of 64-bit words for each vector."""
    return np.packbits(np.pad(vectors > 0, ((0, 0), (0, -vectors.shape[1] % 64))), axis=1).view(np.uint64).T


def _smallest(distances: NDArray[np.uint16], limit: int) -> NDArray[np.intp]:
    """Their positions. Of equals, the newest."""
    close = np.arange(len(distances))
    if len(distances) > limit:
        close = np.flatnonzero(distances <= np.partition(distances, limit)[limit])
    return close[::-1][np.argsort(distances[close[::-1]], kind="stable")[:limit]]
