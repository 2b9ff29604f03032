"""Runs, and the events in them: every allow, deny, note and cost."""

import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any

from sayso.core.errors import Denied, SaysoError
from sayso.guard.outcomes import encodable
from sayso.guard.records import Records
from sayso.store.database import Unwritable

MAX_DETAIL = 2000
_ADD_EVENT = "INSERT INTO events (run, time, action, decision, detail, usd) VALUES (?, ?, ?, ?, ?, ?)"
_LEFT_USD = "SELECT budget_usd - (SELECT total(usd) FROM events WHERE run = runs.id) FROM runs WHERE id = ?"
_TOTALS = """count(*) FILTER (WHERE decision = 'called') AS steps,
    count(*) FILTER (WHERE decision = 'denied') AS denied, total(usd) AS usd"""
# Runs are stored in the order that they began, so the search can end at the first recent one.
_PAST_KEEPING = """SELECT id FROM runs
    WHERE rowid < (SELECT rowid FROM runs WHERE started >= ?1 ORDER BY rowid LIMIT 1) AND resumed < ?1
    AND NOT EXISTS (SELECT 1 FROM journal WHERE run = runs.id)
    AND id NOT IN (SELECT run FROM plans UNION SELECT run FROM trash) LIMIT 1000"""


@dataclass
class Bill:
    usd: float | None  # None: the cost could not be measured.


@dataclass(frozen=True)
class Run:
    """One call, or all the calls of one goal. It has one budget, and is undone as a whole."""

    id: str
    _records: Records

    def note(self, action: str, detail: str, *, decision: str = "note", usd: float | None = None) -> None:
        self._records.write_or_hold(_ADD_EVENT, (self.id, time.time(), _stored(action), decision, _stored(detail), usd))

    @property
    def left_usd(self) -> float | None:
        """None if the run has no budget."""
        rows = self._records.read(_LEFT_USD, [self.id])
        return rows[0][0] if rows else None

    @contextmanager
    def spending(self, what: str, at_most_usd: float) -> Iterator[Bill]:
        """Reserves the worst case, or raises Denied, before the money is spent. Set the bill to the real cost."""

        def reserve(connection: sqlite3.Connection) -> tuple[float | None, int | None]:
            left = connection.execute(_LEFT_USD, [self.id]).fetchone()[0]
            if left is not None and round(left - at_most_usd, 9) < 0:
                return left, None
            values = (self.id, time.time(), _stored(what), "spent", "", at_most_usd)
            return left, connection.execute(_ADD_EVENT, values).lastrowid

        left, event = self._records.atomically(reserve)
        if event is None:
            reason = f"{what} could cost ${at_most_usd:.4f}, and the budget has ${left:.4f} left."
            self.note("budget", reason, decision="denied")
            raise Denied(reason)
        bill = Bill(at_most_usd)
        try:
            yield bill
        finally:
            settled = (at_most_usd, "unmeasured") if bill.usd is None else (bill.usd, "")
            self._records.write_or_hold("UPDATE events SET usd = ?, detail = ? WHERE id = ?", (*settled, event))

    def mark(self, status: str) -> None:
        query = "UPDATE runs SET status = ?, pid = ?, resumed = ? WHERE id = ?"
        self._records.write_or_hold(query, (status, os.getpid(), time.time(), self.id))


class Audit:
    def __init__(self, records: Records) -> None:
        self._records = records

    def begin(self, face: str, title: str, budget_usd: float | None = None) -> Run:
        run, now = Run(os.urandom(6).hex(), self._records), time.time()
        values = (run.id, now, face, _stored(title), budget_usd, os.getpid(), now)
        write = self._records.write_or_hold if budget_usd is None else self._records.write
        write("INSERT INTO runs VALUES (?, ?, ?, ?, 'running', ?, ?, ?)", values)
        return run

    def run(self, start_of_id: str) -> dict[str, Any]:
        start = _stored(start_of_id.strip().lower())
        found = self._runs("WHERE id >= ? AND id < ?", (start, start + "~"), 2) if start else []
        if len(found) != 1:
            problem = "More than one run starts with" if found else "There is no run"
            raise SaysoError(f"{problem} {start_of_id!r}. `sayso runs` lists them.")
        return found[0]

    def runs(self, limit: int) -> list[dict[str, Any]]:
        """Newest first."""
        return self._runs("", (), limit)

    def summary(self) -> dict[str, Any]:
        statuses = dict(map(tuple, self._records.read("SELECT status, count(*) FROM runs GROUP BY status")))
        totals = dict(self._records.read(f"SELECT {_TOTALS} FROM events")[0])
        return {"runs": sum(statuses.values()), "by_status": statuses, **totals}

    def events(
        self, *, denied: bool = False, grep: str = "", action: str = "", run: str = "", limit: int = -1
    ) -> list[dict[str, Any]]:
        """The newest that pass every filter, oldest first."""
        filters = {
            "decision = ?": "denied" if denied else "",
            "instr(casefold(action || ' ' || detail), casefold(?))": grep,
            "action = ?": action,
            "run = ?": run,
        }
        used = {test: _stored(value) for test, value in filters.items() if value}
        query = f"SELECT * FROM events WHERE {' AND '.join(used) or 1} ORDER BY id DESC LIMIT ?"
        return [dict(row) for row in reversed(self._records.read(query, (*used.values(), limit)))]

    def recent_denials(self, action: str, detail: str, window_s: float) -> int:
        query = "SELECT count(*) FROM events WHERE decision = 'denied' AND action = ? AND time > ? AND detail = ?"
        return int(self._records.read(query, (_stored(action), time.time() - window_s, _stored(detail)))[0][0])

    def prune(self, older_than_s: float) -> None:
        """Deletes old runs, a bounded number at a time. One that can still be undone or approved stays."""

        def delete(connection: sqlite3.Connection) -> None:
            connection.executemany("DELETE FROM events WHERE run = ?", old)
            connection.executemany("DELETE FROM runs WHERE id = ?", old)

        if old := self._records.read(_PAST_KEEPING, [time.time() - older_than_s]):
            with suppress(Unwritable):
                self._records.atomically(delete, patience_s=0)

    def _runs(self, where: str, values: tuple[str, ...], limit: int) -> list[dict[str, Any]]:
        runs = []
        for row in self._records.read(f"SELECT * FROM runs {where} ORDER BY rowid DESC LIMIT ?", (*values, limit)):
            run = dict(row) | dict(self._records.read(f"SELECT {_TOTALS} FROM events WHERE run = ?", [row["id"]])[0])
            pid, resumed = run.pop("pid"), run.pop("resumed")
            if run["status"] == "running" and not _alive(pid, resumed):
                run["status"] = "interrupted"
            runs.append(run)
        return runs


def _stored(text: str) -> str:
    return str(encodable(text[:MAX_DETAIL]))


def _alive(pid: int, since: float) -> bool:
    import psutil

    try:
        process = psutil.Process(pid)
        # A process that started later has only inherited the number.
        return process.create_time() <= since + 2 and process.status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False
