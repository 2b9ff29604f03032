"""The guard's connection to the database: shared between threads, and usable on a full disk."""

import shutil
import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

from sayso.core import folders
from sayso.core.errors import SaysoError
from sayso.store import database

RESERVE_BYTES = 1 << 20


class Records:
    def __init__(self) -> None:
        spend_reserve_if_full()
        self._lock = threading.RLock()
        self._connection = database.connect()
        self._connection.execute("PRAGMA synchronous = NORMAL")

    def read(self, query: str, values: Sequence[Any] = ()) -> list[sqlite3.Row]:
        with self._lock:
            return self._connection.execute(query, values).fetchall()

    def write(self, query: str, values: Sequence[Any] = ()) -> sqlite3.Cursor:
        with self.writing() as connection:
            return connection.execute(query, values)

    @contextmanager
    def writing(self, *, durable: bool = False) -> Iterator[sqlite3.Connection]:
        """A transaction, or part of the one that is open. Any survives a crash; a durable one, a power cut too."""
        with self._lock:
            if self._connection.in_transaction:
                yield self._connection
                return
            try:
                if durable:
                    self._connection.execute("PRAGMA synchronous = FULL")
                with database.transaction(self._connection):
                    yield self._connection
            except sqlite3.OperationalError as error:
                spend_reserve_if_full()
                raise SaysoError(f"Cannot write to {folders.database_file()}: {error}.") from None
            finally:
                if durable:
                    self._connection.execute("PRAGMA synchronous = NORMAL")

    def close(self) -> None:
        with self._lock:
            self._connection.close()


def keep_reserve() -> None:
    """Sets space aside before files change, because opening the database to undo them needs some."""
    reserve = folders.home() / "reserve"
    if not reserve.exists():
        with suppress(OSError):
            reserve.write_bytes(bytes(RESERVE_BYTES))


def spend_reserve_if_full() -> None:
    reserve = folders.home() / "reserve"
    if reserve.exists() and shutil.disk_usage(reserve.parent).free < RESERVE_BYTES:
        reserve.unlink(missing_ok=True)
