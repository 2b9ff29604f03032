"""One sum of money for an agent and its judges, inside whatever the run itself has left."""

from collections.abc import Iterator
from contextlib import contextmanager

from sayso.core.errors import Denied
from sayso.guard import Run
from sayso.guard.audit import Bill


class Budget:
    def __init__(self, run: Run, usd: float) -> None:
        self.spent_usd = 0.0
        self.all_measured = True
        self._run = run
        self._usd = usd if (left := run.left_usd) is None else min(usd, left)

    @property
    def left_usd(self) -> float:
        return max(self._usd - self.spent_usd, 0)

    @property
    def facts(self) -> dict[str, object]:
        return {"usd": round(self.spent_usd, 6), "cost": "measured" if self.all_measured else "unmeasured"}

    @contextmanager
    def spending(self, what: str, at_most_usd: float) -> Iterator[Bill]:
        if at_most_usd > self.left_usd:
            raise Denied(f"{what} could cost ${at_most_usd:.4f}, and the budget has ${self.left_usd:.4f} left.")
        with self._run.spending(what, at_most_usd) as bill:
            try:
                yield bill
            finally:
                self.spent_usd += bill.usd or 0
                self.all_measured &= bill.usd is not None
                if bill.usd is None:
                    self._usd -= at_most_usd
