"""Timers and alarms. They live in the database, so any process can set one and they outlast a restart."""

import sqlite3
import time
from dataclasses import asdict, dataclass, replace
from datetime import date, datetime, timedelta
from datetime import time as clock

from sayso.store.database import transaction


@dataclass(frozen=True)
class Timer:
    kind: str
    label: str | None = None
    due: float | None = None
    paused_left: float | None = None
    length: int | None = None
    at: str | None = None
    repeat: str = ""
    id: int | None = None

    def left(self, now: float) -> float:
        return max(self.due - now, 0) if self.due is not None else self.paused_left or 0


def next_time(at: str, repeat: str, after: float) -> float:
    """When the local clock next shows `at` on one of the weekdays in `repeat`, or on any day."""
    days = (date.fromtimestamp(after) + timedelta(ahead) for ahead in range(8))
    times = (time_on(day, at) for day in days if not repeat or str(day.isoweekday()) in repeat)
    return next(each for each in times if each > after)


def time_on(day: date, at: str) -> float:
    return datetime.combine(day, clock.fromisoformat(at)).timestamp()


class Timers:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection

    def all(self) -> list[Timer]:
        """The soonest first, and paused ones last."""
        return [Timer(**row) for row in self._connection.execute("SELECT * FROM timers ORDER BY due NULLS LAST")]

    def save(self, timer: Timer) -> Timer:
        values = "(:id, :kind, :label, :due, :paused_left, :length, :at, :repeat)"
        return replace(
            timer, id=self._connection.execute(f"REPLACE INTO timers VALUES {values}", asdict(timer)).lastrowid
        )

    def remove(self, timer: Timer) -> None:
        self._connection.execute("DELETE FROM timers WHERE id = ?", (timer.id,))

    def last_ring(self, kind: str | None) -> float:
        query = "SELECT max(at) FROM timer_rings WHERE kind = coalesce(?, kind)"
        return float(self._connection.execute(query, (kind,)).fetchone()[0] or 0)

    def pass_ring(self, timer: Timer, after: float) -> None:
        if timer.repeat and timer.at:
            self.save(replace(timer, due=next_time(timer.at, timer.repeat, after)))
        else:
            self.remove(timer)

    def due(self, now: float) -> list[Timer]:
        return [Timer(**row) for row in self._connection.execute("SELECT * FROM timers WHERE due <= ?", (now,))]

    def claim_due(self, now: float | None = None) -> list[Timer]:
        """What has to ring. Each ring goes to one caller only. With nothing due, this is one read and takes no lock."""
        now = time.time() if now is None else now
        if not self.due(now):
            return []
        with transaction(self._connection):
            due = self.due(now)
            for timer in due:
                self._connection.execute("REPLACE INTO timer_rings VALUES (?, ?)", (timer.kind, now))
                self.pass_ring(timer, now)
        return due
