"""Opening Sayso's one database: private, shared between processes, and at the newest schema."""

import shutil
import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sayso.core import folders
from sayso.core.errors import SaysoError

MIGRATIONS = Path(__file__).with_name("migrations")
BUSY_TIMEOUT_S = 30
# What the write-ahead log shrinks to after a large transaction.
LOG_BYTES = 4 << 20
NEARLY_FULL_BYTES = 1 << 20


class Unwritable(SaysoError):
    """For a reason that may pass."""


class DiskFull(Unwritable):
    pass


class Locked(Unwritable):
    pass


def connect(patience_s: float = BUSY_TIMEOUT_S) -> sqlite3.Connection:
    """In autocommit mode, for one thread at a time. A write waits `patience_s` for another process to end its own."""
    folders.made_home()
    path = folders.database_file()
    if not path.exists():
        path.touch(mode=0o600)
    connection = sqlite3.connect(path, timeout=BUSY_TIMEOUT_S, isolation_level=None, check_same_thread=False)
    connection.row_factory = sqlite3.Row
    try:
        _use_wal(connection)
        connection.executescript("PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON")
        connection.execute(f"PRAGMA journal_size_limit = {LOG_BYTES}")
        _migrate(connection)
        connection.execute(f"PRAGMA busy_timeout = {1000 * patience_s:.0f}")
    except sqlite3.DatabaseError as error:
        connection.close()
        raise explained(error) from None
    return connection


def explained(error: sqlite3.DatabaseError) -> SaysoError:
    """SQLite reports a full disk as an I/O error too, or as a file that it cannot open."""
    code, home = getattr(error, "sqlite_errorcode", 0) & 0xFF, folders.home()
    vague = code in (sqlite3.SQLITE_IOERR, sqlite3.SQLITE_CANTOPEN)
    if code == sqlite3.SQLITE_FULL or (vague and shutil.disk_usage(home).free < NEARLY_FULL_BYTES):
        return DiskFull(f"The disk that holds {home} is full. Free some space on it.")
    if code == sqlite3.SQLITE_BUSY:
        return Locked(f"Another program has locked the database {folders.database_file()}.")
    return SaysoError(f"Cannot use the database {folders.database_file()}: {error}. It was left as it is.")


@contextmanager
def transaction(connection: sqlite3.Connection) -> Iterator[None]:
    """Takes the write lock first, so that two processes wait for each other instead of failing."""
    connection.execute("BEGIN IMMEDIATE")
    with connection:
        yield


def _use_wal(connection: sqlite3.Connection) -> None:
    # When two processes switch a new database at once, SQLite fails one of them instead of making it wait.
    deadline = time.monotonic() + BUSY_TIMEOUT_S
    while True:
        try:
            connection.execute("PRAGMA journal_mode = WAL")
            return
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
            time.sleep(0.005)


def _migrate(connection: sqlite3.Connection) -> None:
    scripts = sorted(MIGRATIONS.glob("*.sql"))
    if _version(connection) == len(scripts):
        return
    with transaction(connection):
        if _version(connection) > len(scripts):
            raise SaysoError(f"{folders.database_file()} was written by a newer Sayso. Upgrade to open it.")
        for script in scripts[_version(connection) :]:
            for statement in _statements(script):
                connection.execute(statement)
        connection.execute(f"PRAGMA user_version = {len(scripts)}")


def _version(connection: sqlite3.Connection) -> int:
    return int(connection.execute("PRAGMA user_version").fetchone()[0])


def _statements(script: Path) -> Iterator[str]:
    # executescript() would commit first, and so give up the lock.
    statement = ""
    for line in script.read_text(encoding="utf-8").splitlines(keepends=True):
        statement += line
        if sqlite3.complete_statement(statement):
            yield statement
            statement = ""
