"""The journal, and undo.

Every change to the user's files is a rename or a new folder. A new file is first written in the trash and then
renamed into place; a removed or replaced one is renamed into the trash. So each change is atomic, its reverse is
another rename, and reversing needs no free space.

Entries are recorded before they are made and never marked as made: undo looks at the disk to see which were.
That is why a crash at any point, even in undo, leaves nothing to repair.
"""

import errno
import json
import os
import shutil
import sqlite3
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Literal, NamedTuple

from sayso.guard import disk
from sayso.guard.disk import Conflict
from sayso.guard.plan import Stamp
from sayso.guard.protected import TRASH_NAME
from sayso.guard.records import Records
from sayso.guard.walking import walk

PAGE = 500
# With each entry, where the file that it replaced has gone.
_TO_REVERSE = """SELECT *, (SELECT target FROM journal WHERE id = this.id - 1 AND run = ?1 AND source = this.target)
    AS replaced FROM journal AS this WHERE run = ?1 AND id < ?2 ORDER BY id DESC LIMIT ?3"""


class Entry(NamedTuple):
    # "rename" moves one of the user's files. "create" puts one of Sayso's making in place.
    # So does "arrive", for a move from another drive, and the next entry then removes the original.
    kind: Literal["rename", "create", "arrive", "folder"]
    source: str
    target: str
    stamp: Stamp


class Journal:
    def __init__(self, records: Records) -> None:
        self._records = records

    def record(self, run: str, entries: Sequence[Entry]) -> range:
        """Returns the entries' ids."""
        rows = [(run, e.kind, os.fsencode(e.source), os.fsencode(e.target), json.dumps(e.stamp)) for e in entries]

        def insert(connection: sqlite3.Connection) -> int:
            connection.executemany("INSERT INTO journal (run, kind, source, target, stamp) VALUES (?,?,?,?,?)", rows)
            return int(connection.execute("SELECT last_insert_rowid()").fetchone()[0])

        last = self._records.atomically(insert, durable=True)
        return range(last + 1 - len(rows), last + 1)

    def forget(self, ids: Sequence[int]) -> None:
        # In small transactions, which fit on a full disk.
        query = "DELETE FROM journal WHERE id IN (SELECT value FROM json_each(?))"
        for start in range(0, len(ids), PAGE):
            self._records.write_or_hold(query, [json.dumps(ids[start : start + PAGE])])

    def has(self, run: str) -> bool:
        return bool(self._records.read("SELECT 1 FROM journal WHERE run = ? LIMIT 1", [run]))

    def describe(self, run: str) -> list[str]:
        words = {
            "rename": "moved {} -> {}",
            "create": "created {1}",
            "arrive": "created {1}",
            "folder": "made folder {1}",
        }
        rows = self._records.read("SELECT * FROM journal WHERE run = ? ORDER BY id", [run])
        return [words[row["kind"]].format(os.fsdecode(row["source"]), os.fsdecode(row["target"])) for row in rows]

    def last_run(self) -> str | None:
        rows = self._records.read("SELECT run FROM journal WHERE NOT tried ORDER BY id DESC LIMIT 1")
        return rows[0]["run"] if rows else None

    def undo(self, run: str, progress: Callable[[int, int], None]) -> tuple[dict[str, str], list[str]]:
        """Returns what was done at each path, and why others were left. Those stay, for another try."""
        # By path, since a replaced file has two entries and is one change to the user.
        deeds: dict[str, str] = {}
        left: dict[str, str] = {}
        settled: list[int] = []
        before, last_left = 2**63 - 1, 0
        total = self._records.read("SELECT count(*) FROM journal WHERE run = ?", [run])[0][0]
        while rows := self._records.read(_TO_REVERSE, (run, before, PAGE)):
            progress(len(settled) + len(left), total)
            for row in rows:
                source, target = os.fsdecode(row["source"]), os.fsdecode(row["target"])
                path, deed = (source, "put back") if row["kind"] == "rename" else (target, "removed")
                try:
                    entry = Entry(row["kind"], source, target, Stamp(*json.loads(row["stamp"])))
                    if _reverse(entry, only_copy=_is_only_copy(row, last_left)):
                        deeds.pop(target, None)  # It was only on its way through there.
                        deeds[path] = deed
                    if path not in left:  # The next try needs both entries of a replacement.
                        settled.append(row["id"])
                except (Conflict, OSError) as error:
                    last_left = row["id"]
                    why = f"{target} could not be put back: {error.strerror}." if isinstance(error, OSError) else error
                    left[path] = f"{left.get(path, '')} {why}".lstrip()
            before = rows[-1]["id"]
        self.remove_unused_trash(run)
        self.forget(settled)
        self._records.write_or_hold("UPDATE journal SET tried = 1 WHERE run = ?", [run])
        return deeds, list(left.values())

    def record_trash(self, run: str, folder: str) -> None:
        self._records.write("INSERT INTO trash VALUES (?, ?, ?)", (os.fsencode(folder), run, time.time()))

    def remove_unused_trash(self, run: str) -> None:
        for row in self._records.read("SELECT folder FROM trash WHERE run = ?", [run]):
            _remove_if_empty(os.fsdecode(row["folder"]))

    def empty_trash(self, older_than_s: float) -> None:
        """Deletes for good, and so ends undo for, the runs that were last active before then."""
        old, then = "SELECT id FROM runs WHERE resumed < ?", [time.time() - older_than_s]
        self._records.write(f"DELETE FROM journal WHERE run IN ({old})", then)
        for row in self._records.read(f"SELECT folder FROM trash WHERE run IN ({old})", then):
            folder = os.fsdecode(row["folder"])
            if os.path.realpath(folder) == folder:
                _delete(folder)
                _remove_if_empty(folder)
            # On a drive that is unplugged, it waits for another day.
            if os.path.isdir(os.path.dirname(os.path.dirname(folder))) and not os.path.lexists(folder):
                self._records.write("DELETE FROM trash WHERE folder = ?", [row["folder"]])


def _delete(trash: str) -> None:
    for entry in walk(trash):
        if entry.is_dir(follow_symlinks=False):
            with suppress(OSError):
                os.chmod(entry.path, 0o700)  # A read-only folder would keep what it holds.
    shutil.rmtree(trash, ignore_errors=True)


def _remove_if_empty(trash: str) -> None:
    for folder in (trash, os.path.dirname(trash)):
        if folder == trash or os.path.basename(folder) == TRASH_NAME:
            with suppress(OSError):
                disk.remove_empty_folder(folder)


def _is_only_copy(row: sqlite3.Row, last_left: int) -> bool:
    """Whether a new file stands in for one that cannot be put back, so that removing it would leave neither."""
    if row["kind"] == "arrive":
        return bool(last_left == row["id"] + 1)
    return row["kind"] == "create" and row["replaced"] is not None and not os.path.lexists(row["replaced"])


def _reverse(entry: Entry, only_copy: bool) -> bool:
    """False if there was nothing to reverse."""
    kind, source, target, stamp = entry
    if kind == "folder":
        return _remove_made_folder(target)
    at_source, at_target = Stamp.at(source), Stamp.at(target)
    if at_source is not None and (at_source == stamp or at_target is None or kind != "rename"):
        return False
    if at_target is None:
        if kind != "rename" and os.path.isdir(os.path.dirname(source)):
            return False  # The user has removed it already, and the drive is there to show that.
        raise Conflict(f"{target} is no longer there.")
    # Some drives number their files anew at each mount. An edit goes back with a file that was only moved.
    unchanged = (at_target.size, at_target.modified_ns) == (stamp.size, stamp.modified_ns)
    unchanged = unchanged and stamp.layout in (0, at_target.layout)
    if not (unchanged or (kind == "rename" and at_target.inode == stamp.inode)):
        raise Conflict(f"{target} has changed since, so it stays.")
    if at_source is not None:
        raise Conflict(f"There is another file at {source} now, so the earlier one stays at {target}.")
    if only_copy:
        raise Conflict(f"{target} stays, since the earlier file cannot be put back.")
    _restore_folder(os.path.dirname(source), 0o777 if kind == "rename" else 0o700)
    disk.rename(target, source)
    return True


def _remove_made_folder(folder: str) -> bool:
    try:
        disk.remove_empty_folder(folder)
    except (FileNotFoundError, NotADirectoryError):
        return False
    except OSError as error:
        if error.errno in (errno.ENOTEMPTY, errno.EEXIST):
            raise Conflict(f"{folder} is not empty, so it stays.") from None
        raise
    return True


def _restore_folder(folder: str, mode: int) -> None:
    """The user may have removed a folder that the run left empty."""
    if not os.path.lexists(folder):
        _restore_folder(os.path.dirname(folder), mode)
        disk.make_folder(folder, mode)
