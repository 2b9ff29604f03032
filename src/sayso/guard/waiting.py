"""Plans that wait for a person, stored so that any process can settle them."""

import sqlite3
import time

from sayso.guard.outcomes import Waiting
from sayso.guard.plan import Plan
from sayso.guard.records import Records


class WaitingRoom:
    def __init__(self, records: Records) -> None:
        self._records = records

    def add(self, run: str, tool: str, request: str, plan: Plan, follow_up: bool, keep_s: float) -> Waiting:
        query = "INSERT INTO plans (run, tool, request, follow_up, expires, body) VALUES (?, ?, ?, ?, ?, ?)"
        row = self._records.write(query, (run, tool, request, follow_up, time.time() + keep_s, plan.to_json()))
        return Waiting(run, tool, row.lastrowid or 0, plan, follow_up)

    def current(self, run: str | None) -> list[Waiting]:
        query = "SELECT * FROM plans WHERE expires > ? AND run = coalesce(?, run) ORDER BY id"
        return [_waiting(row) for row in self._records.read(query, (time.time(), run))]

    def runs(self) -> dict[int, str]:
        rows = self._records.read("SELECT id, run FROM plans WHERE expires > ? ORDER BY id", [time.time()])
        return {row["id"]: row["run"] for row in rows}

    def stale(self, request: str) -> list[Waiting]:
        """Plans that have expired, and earlier previews of the same request."""
        query = "SELECT * FROM plans WHERE expires <= ? OR (request = ? AND NOT follow_up)"
        return [_waiting(row) for row in self._records.read(query, (time.time(), request))]

    def holds(self, waiting: Waiting) -> bool:
        return bool(self._records.read("SELECT 1 FROM plans WHERE id = ?", [waiting.id]))

    def take(self, waiting: Waiting, *, even_expired: bool = False) -> bool:
        """True for only one of those who try, so that a plan runs once."""
        query = "DELETE FROM plans WHERE id = ? AND expires > ?"
        return self._records.write(query, (waiting.id, 0 if even_expired else time.time())).rowcount == 1


def _waiting(row: sqlite3.Row) -> Waiting:
    return Waiting(row["run"], row["tool"], row["id"], Plan.from_json(row["body"]), bool(row["follow_up"]))
