"""Finding names in a tree, quickly the second time.

A folder's times change whenever a name in it does. So the walk keeps each folder's names, and skips a folder whose
times are the same and whose kept names hold no match. Matches always come from the disk itself.
"""

import fnmatch
import os
import re
import sqlite3
import time
import unicodedata
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass

from sayso.core import folders
from sayso.core.errors import BadUsage
from sayso.guard import Context
from sayso.memory.words import stem

SKIPPED = ("node_modules", "__pycache__")
SETTLED_NS = 2 * 10**9  # A folder changed just now could change again within the same tick of its clock.
MAX_KEPT_BYTES = 200_000_000
SHORTEST_STEM = 4
_ACCENTS = re.compile("[\u0300-\u036f\udc80-\udcff]")

# Whether any of some folded names, joined with slashes, is wanted.
Wanted = Callable[[str], bool]


def fold(names: str) -> str:
    return names.lower() if names.isascii() else _ACCENTS.sub("", unicodedata.normalize("NFKD", names).casefold())


def is_skipped(folder_name: str) -> bool:
    return folder_name.startswith(".") or folder_name in SKIPPED


@dataclass(frozen=True)
class Query:
    words: tuple[str, ...]
    parts: tuple[str, ...]  # all must be in the name
    globs: tuple[str, ...]

    @classmethod
    def parse(cls, text: str) -> "Query":
        if not (words := text.replace("/", " ").replace('"', " ").rstrip("?. ").split()):
            raise BadUsage("The query is empty.")
        globs = [fold(word).replace("[", "[[]") for word in words if re.search("[*?]", word)]
        parts = {fold(part) for word in words for part in re.split("[*?]", _without_ending(word))}
        return cls(tuple(map(fold, words)), tuple(sorted(parts, key=len, reverse=True)), tuple(globs))

    def any_in(self, names: str) -> bool:
        for part in self.parts:
            if part not in names:
                return False
        likely = [name for name in names.split("/") if self.parts[0] in name]
        for part in self.parts[1:]:
            likely = [name for name in likely if part in name]
        for glob in self.globs:
            likely = fnmatch.filter(likely, glob)
        return bool(likely)

    def distance(self, name: str) -> tuple[int, bool]:
        """How many of the words are not whole in the name, then whether the name says more."""
        said = set(re.findall(r"[^\W_]+", " ".join(self.words)))
        named = re.findall(r"[^\W_]+", fold(name))
        return len(said - set(named)), bool(set(named[:-1] if "." in name else named) - said)


def _without_ending(word: str) -> str:
    """So that "invoices" finds invoice.pdf, and "договора" finds договор.pdf."""
    lower = word.lower()
    start = os.path.commonprefix([lower, stem(lower)]) if word.isalpha() else word  # noqa: RUF071 (not paths)
    return start if len(start) >= SHORTEST_STEM else word


def find(wanted: Wanted, top: str, context: Context, limit_s: float, most: int) -> tuple[list[str], bool]:
    """The paths, shallowest first, and whether the whole tree was searched. Links are not followed."""
    kept = _recall(top, wanted)
    # FAT drives and network shares may not update a folder's times, so only the home's drive is trusted.
    trusted = {os.stat(place).st_dev for place in (os.path.expanduser("~"), folders.home()) if os.path.exists(place)}
    deadline, settled = time.monotonic() + limit_s, time.time_ns() - SETTLED_NS
    protected = context.policy.secrets.match_child
    found: list[str] = []
    fresh: list[tuple[bytes, str, bytes, str]] = []
    waiting = deque([top])
    while waiting and len(found) < most and time.monotonic() < deadline:
        context.check()
        folder = waiting.popleft()
        start = folder.rstrip(os.sep) + os.sep
        kept_stamp, subfolders, holds_match = kept.pop(start, ("", "", False))
        try:
            status = os.lstat(folder)
            stamp = f"{status.st_ino} {status.st_mtime_ns} {status.st_ctime_ns}"
            if stamp != kept_stamp or holds_match:
                names, subfolders = _listing(folder)
                if wanted(folded := fold("/".join(names))):
                    found += [
                        start + name for name in names if wanted(fold(name)) and not protected(start + name, name)
                    ]
                if stamp != kept_stamp and status.st_dev in trusted and _changed_ns(status) < settled:
                    fresh.append((os.fsencode(start), stamp, os.fsencode(subfolders), folded))
        except OSError:
            if folder == top:
                raise
            continue
        if subfolders:
            waiting.extend(start + name for name in subfolders.split("/") if not protected(start + name, name))
    _keep(fresh, gone=[] if waiting else list(kept))
    return found[:most], not waiting and len(found) <= most


def _changed_ns(status: os.stat_result) -> int:
    return status.st_mtime_ns if os.name == "nt" else status.st_ctime_ns


def _listing(folder: str) -> tuple[list[str], str]:
    with os.scandir(folder) as listing:
        entries = list(listing)
    inner = (entry.name for entry in entries if entry.is_dir(follow_symlinks=False) and not is_skipped(entry.name))
    return [entry.name for entry in entries], "/".join(inner)


def _recall(top: str, wanted: Wanted) -> dict[str, tuple[str, str, bool]]:
    start = os.fsencode(os.path.join(top, ""))
    query = "SELECT * FROM folders WHERE path >= ? AND path < ?"
    with _database() as database:
        rows = database.execute(query, (start, start[:-1] + bytes([start[-1] + 1])))
        return {os.fsdecode(path): (stamp, os.fsdecode(inner), wanted(names)) for path, stamp, inner, names in rows}
    return {}


def _keep(fresh: list[tuple[bytes, str, bytes, str]], gone: list[str]) -> None:
    if fresh or gone:
        with _database() as database:
            database.executemany("DELETE FROM folders WHERE path = ?", ([os.fsencode(path)] for path in gone))
            database.executemany("INSERT OR REPLACE INTO folders VALUES (?, ?, ?, ?)", fresh)


@contextmanager
def _database() -> Iterator[sqlite3.Connection]:
    """The search works without it, so one that is busy is done without, and one that is damaged starts again."""
    file = folders.made_home() / "file-names-1.db"
    file.touch(0o600)
    with closing(sqlite3.connect(file, timeout=1)) as database:
        try:
            with suppress(sqlite3.DatabaseError):  # The first query reports it.
                database.execute("PRAGMA secure_delete = ON")
                database.execute("CREATE TABLE IF NOT EXISTS folders (path PRIMARY KEY, stamp, subfolders, names)")
            with database:
                yield database
            spoilt = file.stat().st_size > MAX_KEPT_BYTES
        except sqlite3.DatabaseError as error:
            spoilt = not isinstance(error, sqlite3.OperationalError)
    if spoilt:
        file.unlink(missing_ok=True)
