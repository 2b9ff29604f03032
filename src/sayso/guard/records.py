"""The guard's connection to the database: shared between threads, and usable on a full disk.

There, a write is tried again in the room that a reserve file has kept. If even that fails, what is only being
reported is held in memory until it fits, and whatever a change depends on raises `DiskFull`.
"""

import logging
import os
import shutil
import sqlite3
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, TypeVar

from sayso.core import folders
from sayso.store import database
from sayso.store.database import DiskFull

log = logging.getLogger(__name__)

RESERVE_BYTES = 1 << 20
MAX_HELD = 10_000
T = TypeVar("T")


class Records:
    def __init__(self) -> None:
        self._reserve = folders.made_home() / "reserve"
        self.tend_reserve()
        self._lock = threading.RLock()
        self._held: list[tuple[str, Sequence[Any]]] = []
        self._connection = database.connect()
        self._connection.execute("PRAGMA synchronous = NORMAL")
        self._connection.create_function("casefold", 1, str.casefold)

    def read(self, query: str, values: Sequence[Any] = ()) -> list[sqlite3.Row]:
        with self._lock:
            with suppress(DiskFull):
                self.catch_up()
            return self._connection.execute(query, values).fetchall()

    def write(self, query: str, values: Sequence[Any] = ()) -> sqlite3.Cursor:
        return self.atomically(lambda connection: connection.execute(query, values))

    def write_or_hold(self, query: str, values: Sequence[Any]) -> None:
        with self._lock:
            try:
                self.write(query, values)
            except DiskFull as full:
                if len(self._held) >= MAX_HELD:
                    raise
                if not self._held:
                    log.warning("The audit is held in memory for now. %s", full)
                self._held.append((query, values))

    def catch_up(self) -> None:
        """Writes what is held, or raises."""
        if self._held:
            self.atomically(lambda _: None)

    def atomically(self, work: Callable[[sqlite3.Connection], T], *, durable: bool = False) -> T:
        """One transaction, which may be run twice. Any survives a crash; a durable one, a power cut too."""
        with self._lock:
            with suppress(DiskFull):
                return self._commit(work, durable)
            self._reserve.unlink(missing_ok=True)
            with suppress(sqlite3.OperationalError):  # After this, SQLite writes its log over the old one.
                self._connection.execute("PRAGMA wal_checkpoint")
            return self._commit(work, durable)

    def tend_reserve(self) -> None:
        """Sets room aside while there is some, and gives it up when there is none. Opening the database needs some."""
        free = shutil.disk_usage(self._reserve.parent).free
        if free < RESERVE_BYTES:
            self._reserve.unlink(missing_ok=True)
        elif free > 2 * RESERVE_BYTES and not self._reserve.exists():
            with suppress(OSError):
                self._reserve.write_bytes(os.urandom(RESERVE_BYTES))  # Zeros take no room where files are compressed.

    def close(self) -> None:
        with self._lock:
            with suppress(DiskFull):
                self.catch_up()
            self._connection.close()

    def _commit(self, work: Callable[[sqlite3.Connection], T], durable: bool) -> T:
        try:
            if durable:
                self._connection.execute("PRAGMA synchronous = FULL")
            with database.transaction(self._connection):
                for query, values in self._held:
                    self._connection.execute(query, values)
                result = work(self._connection)
            self._held.clear()
            return result
        except sqlite3.OperationalError as error:
            raise database.explained(error) from None
        finally:
            if durable:
                self._connection.execute("PRAGMA synchronous = NORMAL")
