"""Forgetting: out of the turns, the indexes, the audit, and the bytes of the database file."""

from bisect import bisect
from collections.abc import Sequence
from operator import itemgetter

from sayso.core import folders
from sayso.core.errors import SaysoError
from sayso.memory.archive import AMONG, BATCH, Archive, Stored
from sayso.memory.turn import USER
from sayso.memory.words import words

# An exchange is stored when it ends. Its tools ran after the turn before it, and at most this long ago.
EXCHANGE_S = 300
# This many words in a row make a quotation.
QUOTED_WORDS = 4


def erase(archive: Archive, rows: list[int], up_to: int) -> int:
    """Forgets these turns, and all those up to an id. Counts them."""
    count, audit = 0, _Audit(archive)
    for condition, value in ((f"id {AMONG}", rows), ("id <= ?", up_to)):
        while True:
            with archive.writing():
                doomed = archive.where(f"{condition} LIMIT {BATCH}", value)
                audit.blank(doomed)
                archive.delete(doomed)
                archive.rows("UPDATE memory_state SET forgettings = forgettings + 1")
            count += len(doomed)
            if len(doomed) < BATCH:
                break
    archive.rows("DELETE FROM plans WHERE tool = 'forget'")  # another preview may quote the same turns
    archive.rows("DELETE FROM memory_speakers WHERE name NOT IN (SELECT speaker FROM memory_turns)")
    try:
        _scrub(archive)
    except SaysoError as error:
        raise SaysoError(f"Forgotten, but old copies stay in the file until the next forgetting. {error}") from None
    return count


def _scrub(archive: Archive) -> None:
    """Old copies of a row linger in the index, in the slack of pages and in the write-ahead log."""
    archive.rows("INSERT INTO memory_text (memory_text) VALUES ('optimize')")
    archive.rows("VACUUM")
    if archive.rows("PRAGMA wal_checkpoint(TRUNCATE)")[0][0]:
        raise SaysoError(f"Another program is reading {folders.database_file()}.")


class _Audit:
    """Rows stay. Their text goes if it was written while a forgotten turn was answered, or quotes one."""

    def __init__(self, archive: Archive) -> None:
        self._archive = archive
        self._events = archive.rows("SELECT id, time, detail FROM events WHERE detail != '' ORDER BY time")
        self._runs = archive.rows("SELECT id, title FROM runs WHERE title LIKE '% %' OR title GLOB '*[^ -~]*'")

    def blank(self, doomed: Sequence[Stored]) -> None:
        quoted = {phrase for stored in doomed for phrase in _phrases(stored.turn.text)}
        before = {stored.row + 1: stored.at for stored in self._archive.among(stored.row - 1 for stored in doomed)}
        events = [row for row, _, detail in self._events if quoted & _phrases(detail)]
        for stored in doomed:
            if stored.turn.speaker == USER:
                start = stored.at - EXCHANGE_S
                # Times are cut to whole seconds.
                span = max(start, before.get(stored.row, start)), stored.at + 1
                first, last = (bisect(self._events, time, key=itemgetter(1)) for time in span)
                events += [row for row, _, _ in self._events[first:last]]
        runs = [run for run, title in self._runs if quoted & _phrases(title)]
        self._archive.rows(f"UPDATE events SET detail = '' WHERE id {AMONG}", events)
        self._archive.rows(f"UPDATE runs SET title = '' WHERE id {AMONG}", runs)
        self._archive.rows(
            f"DELETE FROM plans WHERE NOT follow_up AND run IN (SELECT run FROM events WHERE id {AMONG})", events
        )


def _phrases(text: str) -> set[tuple[str, ...]]:
    said = words(text)
    return {tuple(said[start : start + QUOTED_WORDS]) for start in range(len(said) - QUOTED_WORDS + 1)}
