"""Plans, runs and memories, as the page shows them and acts on them. Every method blocks, so call it on a thread."""

import os
from pathlib import Path
from typing import Any

from sayso.core.errors import SaysoError
from sayso.core.language import Language
from sayso.guard import Caller, Done, Failed, Guard, Refused, Tier, Waiting
from sayso.guard.outcomes import encodable
from sayso.guard.plan import describe, removes
from sayso.memory.long_term import Memory
from sayso.mind.wording import STEPS, word_outcome, word_undone
from sayso.store import database

Records = list[dict[str, Any]]

SHOWN_PLANS, SHOWN_RUNS, SHOWN_MEMORIES = 20, 50, 30
SHOWN_STEPS, SHOWN_DETAIL, SHOWN_LATEST = 100, 20_000, 300


class Desk:
    def __init__(self, guard: Guard, memory: Memory, spoken: Language) -> None:
        self._guard, self._memory, self._spoken = guard, memory, spoken
        self._connection = database.connect()
        # A plan is read once, since it may have a million steps.
        self._plans: dict[int, tuple[Waiting, dict[str, Any]]] = {}

    def close(self) -> None:
        self._connection.close()

    def version(self) -> int:
        """Changes whenever any process writes to the database."""
        return int(self._connection.execute("PRAGMA data_version").fetchone()[0])

    def forgettings(self) -> int:
        return self._memory.archive.forgettings()

    def newest_memory(self) -> int:
        return self._memory.archive.size()

    def plans(self) -> Records:
        """Newest first."""
        latest = dict(list(self._guard.waiting_runs().items())[-SHOWN_PLANS:])
        plans = {number: known for number, known in self._plans.items() if number in latest}
        for run in {run for number, run in latest.items() if number not in plans}:
            plans |= {waiting.id: (waiting, self._card(waiting)) for waiting in self._guard.waiting(run)}
        self._plans = plans
        return [plans[number][1] for number in sorted(plans, reverse=True)]

    def whole_plan(self, number: int) -> str:
        waiting = self._waiting(number)
        steps = (line.replace("\n", "\\n") for line in waiting.plan.lines())
        return str(encodable("\n".join([waiting.message, "", *steps, waiting.plan.detail])))

    def settle(self, number: int, approved: bool, caller: Caller) -> str:
        """Returns how it went."""
        outcome = self._guard.settle(self._waiting(number), approved, caller)
        match outcome:
            case Refused() if not approved:
                return self._spoken.say("left_as_is")
            case Waiting():
                return outcome.message
            case Done(result=result) | Failed(result=result) if result and result.text:
                return f"{outcome.message}\n{result.text}"
        return word_outcome(outcome, self._spoken) or outcome.message

    def runs(self) -> Records:
        runs = self._guard.audit.runs(SHOWN_RUNS)
        for run in runs:
            run["undoable"] = run["status"] != "running" and self._guard.can_undo(run["id"])
            latest = self._guard.audit.events(run=run["id"], limit=1)
            run["latest"] = latest[0]["detail"][:SHOWN_LATEST] if latest else ""
        return runs

    def undo(self, run: str, caller: Caller) -> str:
        undone = self._guard.undo(run, caller.progress)
        return "\n".join([word_undone(undone, self._spoken) or undone.message, *undone.left[:SHOWN_STEPS]])

    def memories(self, query: str) -> Records:
        """The best matches, or with no query the latest."""
        if query.strip():
            found = [hit.stored for hit in self._memory.search(query, SHOWN_MEMORIES)]
        else:
            found = self._memory.archive.newest(SHOWN_MEMORIES)
        return [stored.turn.record() for stored in found]

    def propose_forgetting(self, turn: str) -> None:
        """The plan that this leaves waiting shows which replies and repeats would go with the turn."""
        outcome = self._guard.call("forget", {"about": turn}, Caller("web"))
        if outcome.exit_status:
            raise SaysoError(outcome.message)

    def _waiting(self, number: int) -> Waiting:
        if not (known := self._plans.get(number)):
            raise SaysoError(self._spoken.data["page"]["plan_gone"])
        return known[0]

    def _card(self, waiting: Waiting) -> dict[str, Any]:
        plan, counts = waiting.plan, waiting.plan.counts
        # Where not all fit, those that remove something must not be the ones left out.
        steps = plan.steps if len(plan.steps) <= SHOWN_STEPS else sorted(plan.steps, key=removes, reverse=True)
        card = {
            "id": waiting.id,
            "tool": waiting.tool,
            "summary": _from_home(waiting.message),
            "counts": [self._spoken.say(f"step_{step}", n=counts[step]) for step in STEPS if step in counts],
            "steps": [{"text": _from_home(describe(step)), "removes": removes(step)} for step in steps[:SHOWN_STEPS]],
            "detail": plan.detail[:SHOWN_DETAIL],
            "shortened": len(steps) > SHOWN_STEPS or len(plan.detail) > SHOWN_DETAIL,
            "final": plan.tier is Tier.IRREVERSIBLE,
        }
        return dict(encodable(card))


def _from_home(text: str) -> str:
    return text.replace(f" {Path.home()}{os.sep}", f" ~{os.sep}")
