"""A goal's dealings with the guard: its run, its budget, its tool calls and their approval."""

import asyncio
import threading
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from functools import partial

from sayso.core.errors import Denied
from sayso.guard import Caller, Guard, Outcome, Progress, Refused, Run, Stopped, Waiting, stopping
from sayso.guard.audit import Bill
from sayso.mind.goal.terms import Call, Face, Goal

# How long a cancelled tool gets to end before the goal ends without it.
GRACE_S = 2


class Steps:
    def __init__(self, guard: Guard, goal: Goal, face: Face, budget_usd: float) -> None:
        self.run: Run | None = None
        self.outcomes: list[Outcome] = []
        self.tainted = goal.tainted
        self._guard, self._goal, self._face, self._budget_usd = guard, goal, face, budget_usd
        self._early: list[tuple[str, Bill]] = []

    async def begin(self) -> Run:
        if self.run is None:
            if self._face.confirmed:
                await self._face.confirmed()
            # What is said aloud stays out of the audit, since the conversation may be private.
            title = self._goal.text if self._face.name == "goal" else f"{self._face.name} request"
            self.run = self._guard.audit.begin(self._face.name, title, self._budget_usd)
            for what, bill in self._early:
                self.run.note(what, "", decision="spent", usd=bill.usd)
        return self.run

    def check(self) -> None:
        """The KILL file stops runs, not plain chat."""
        if self.run and stopping.kill_file().exists():
            raise stopping.Interrupted(stopping.STOPPED)

    def spending(self, what: str, at_most_usd: float) -> AbstractContextManager[Bill]:
        if self.run:
            return self.run.spending(what, at_most_usd)
        if at_most_usd > self._budget_usd:
            raise Denied(f"{what} could cost ${at_most_usd:.4f}, which is more than goal.budget_usd.")
        self._early.append((what, Bill(at_most_usd)))
        return nullcontext(self._early[-1][1])

    async def take(self, call: Call) -> Outcome:
        """Raises Denied if the goal must end here."""
        run, face, declined = await self.begin(), self._face, False
        face.progress(call)
        outcome = await self._in_thread(lambda caller: self._guard.call(call.tool, call.arguments, caller, run))
        while isinstance(outcome, Waiting) and not face.preview:
            try:
                approved = await face.approve(outcome, self.tainted)
            except asyncio.CancelledError:
                self._guard.settle(outcome, False, Caller(face.name))
                raise
            if approved is None:
                break
            declined = not approved
            outcome = await self._in_thread(partial(self._guard.settle, outcome, approved))
        self.outcomes.append(outcome)
        self.tainted |= self._guard.tool(call.tool).untrusted
        face.progress(outcome)
        if isinstance(outcome, Stopped):
            raise stopping.Interrupted(outcome.message)
        if isinstance(outcome, Refused) and (declined or outcome.tripped):
            raise Denied(outcome.message)
        return outcome

    async def _in_thread(self, work: Callable[[Caller], Outcome]) -> Outcome:
        loop, cancel = asyncio.get_running_loop(), threading.Event()

        def progress(update: Progress) -> None:
            loop.call_soon_threadsafe(self._face.progress, update)

        # A standing approval is for what the user asks. After untrusted text, a page may be the one asking.
        preview = self._face.preview or self.tainted
        caller = Caller(self._face.name, preview=preview, tainted=self.tainted, cancel=cancel, progress=progress)
        working = loop.run_in_executor(None, work, caller)
        try:
            return await asyncio.shield(working)
        except asyncio.CancelledError:
            cancel.set()
            await asyncio.wait([working], timeout=GRACE_S)
            raise
