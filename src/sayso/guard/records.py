"""The guard's connection to the database: shared between threads, and usable when it is locked or its disk is full.

On a full disk, a write is tried again in the room that a reserve file has kept. What is only being reported is held in
memory until it can be written. Whatever a change depends on waits its turn, or raises `Unwritable`.
"""

import logging
import shutil
import sqlite3
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, TypeVar

from sayso.core import folders
from sayso.core.full_disk import keep_room
from sayso.store import database
from sayso.store.database import DiskFull, Locked, Unwritable

log = logging.getLogger(__name__)

RESERVE_BYTES = 1 << 20
MAX_HELD = 10_000
# How long a report waits for another program's write before it is held.
REPORT_PATIENCE_S = 0.25
# SQLite waits no longer than this, since it would keep out the other threads, and Ctrl-C.
ONE_TRY_S = 0.02
T = TypeVar("T")


class Records:
    def __init__(self) -> None:
        self._reserve = folders.made_home() / "reserve"
        self.tend_reserve()
        self._lock = threading.RLock()
        self._held: list[tuple[str, Sequence[Any]]] = []
        self._connection = database.connect(ONE_TRY_S)
        self._connection.execute("PRAGMA synchronous = NORMAL")
        self._connection.create_function("casefold", 1, str.casefold)

    def read(self, query: str, values: Sequence[Any] = ()) -> list[sqlite3.Row]:
        with self._lock:
            with suppress(Unwritable):
                self.catch_up(patience_s=0)
            return self._connection.execute(query, values).fetchall()

    def write(self, query: str, values: Sequence[Any] = ()) -> sqlite3.Cursor:
        return self.atomically(lambda connection: connection.execute(query, values))

    def write_or_hold(self, query: str, values: Sequence[Any]) -> None:
        with self._lock:
            try:
                patience_s = 0 if self._held else REPORT_PATIENCE_S
                self.atomically(lambda connection: connection.execute(query, values), patience_s=patience_s)
            except Unwritable as error:
                if len(self._held) >= MAX_HELD:
                    raise
                self._held.append((query, values))
                if len(self._held) == 1:
                    log.warning("The audit is held in memory for now. %s", error)
                    # No daemon, so that a command that has given its answer still waits to record it.
                    threading.Thread(target=self._try_to_catch_up, name="audit", daemon=False).start()

    def catch_up(self, patience_s: float = database.BUSY_TIMEOUT_S) -> None:
        """Writes what is held, or raises."""
        if self._held:
            self.atomically(lambda _: None, patience_s=patience_s)

    def atomically(
        self,
        work: Callable[[sqlite3.Connection], T],
        *,
        durable: bool = False,
        patience_s: float = database.BUSY_TIMEOUT_S,
    ) -> T:
        """One transaction, which may be run twice. Any survives a crash; a durable one, a power cut too."""
        deadline = time.monotonic() + patience_s
        while True:
            try:
                return self._commit_making_room(work, durable)
            except Locked:
                if time.monotonic() >= deadline:
                    raise
            time.sleep(ONE_TRY_S / 4)

    def tend_reserve(self) -> None:
        """Sets room aside while there is some, and gives it up when there is none. Opening the database needs some."""
        free = shutil.disk_usage(self._reserve.parent).free
        if free < RESERVE_BYTES:
            self._reserve.unlink(missing_ok=True)
        elif free > 2 * RESERVE_BYTES:
            keep_room(self._reserve, RESERVE_BYTES)

    def close(self) -> None:
        try:
            self._try_to_catch_up()
        finally:
            with self._lock:
                self._held.clear()
                self._connection.close()

    def _try_to_catch_up(self) -> None:
        with suppress(Unwritable, sqlite3.ProgrammingError):  # The second: it was closed meanwhile.
            self.catch_up()

    def _commit_making_room(self, work: Callable[[sqlite3.Connection], T], durable: bool) -> T:
        with self._lock:
            with suppress(DiskFull):
                return self._commit(work, durable)
            self._reserve.unlink(missing_ok=True)
            with suppress(sqlite3.OperationalError):  # After this, SQLite writes its log over the old one.
                self._connection.execute("PRAGMA wal_checkpoint")
            return self._commit(work, durable)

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
