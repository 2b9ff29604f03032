"""A goal's dealings with the guard: its run, its budget, its tool calls and their approval."""

import asyncio
import threading
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from functools import partial

from sayso.core.errors import Denied
from sayso.guard import Caller, Done, Guard, Outcome, Progress, Refused, Run, Stopped, Waiting, stopping
from sayso.guard.audit import Bill
from sayso.mind.goal.terms import Call, Face, Goal, Status
from sayso.mind.threads import in_own_thread

# These send out nothing of the model's but a place.
ABOUT_A_PLACE = ("weather", "get_time")
# The audit's last word on a plan that was settled elsewhere. One that still shows as waiting was replaced.
SETTLED = {"allowed": "done", "waiting": "previewed"}


class Steps:
    def __init__(self, guard: Guard, goal: Goal, face: Face, budget_usd: float) -> None:
        self.run: Run | None = None
        self.outcomes: list[Outcome] = []
        self.tainted = goal.tainted
        self.misfired = False
        """The model tried to call a tool, in a way that was not valid."""
        self._guard, self._goal, self._face, self._budget_usd = guard, goal, face, budget_usd
        self._declined = False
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

    async def take(self, call: Call, in_users_words: bool) -> Outcome:
        """Raises Denied if the goal must end here."""
        run = await self.begin()
        tainted = self.tainted and not (in_users_words or self._about_users_place(call))
        self._face.progress(call)
        outcome = await self._in_thread(partial(self._guard.call, call.tool, call.arguments, run=run), tainted)
        while isinstance(outcome, Waiting) and not self._face.preview:
            try:
                approved = await self._face.approve(outcome, tainted)
            except asyncio.CancelledError:
                self._guard.settle(outcome, False, Caller(self._face.name))
                raise
            self._declined = approved is False
            if approved is None or outcome.id not in self._guard.waiting_runs():
                break
            outcome = await self._in_thread(partial(self._guard.settle, outcome, approved), tainted)
        self.outcomes.append(outcome)
        self.tainted |= self._guard.tool(call.tool).untrusted
        self._face.progress(outcome)
        if isinstance(outcome, Stopped):
            raise stopping.Interrupted(outcome.message)
        if isinstance(outcome, Refused) and (self._declined or outcome.tripped):
            raise Denied(outcome.message)
        return outcome

    def verdict(self) -> Status:
        """Judged by what the tools did, whatever the model says about it."""
        if self.run and self.run.id in self._guard.waiting_runs().values():
            return "waiting"
        endings = [(outcome.tool, self._ending(outcome)) for outcome in self.outcomes]
        if "denied" in dict(endings).values():
            return "denied"
        ends = {ending for _, ending in endings} or {"failed" if self.misfired else "done"}
        return "previewed" if "previewed" in ends else "done" if "done" in ends else "failed"

    def _ending(self, outcome: Outcome) -> str:
        if isinstance(outcome, Waiting):
            decision = str(self._guard.audit.events(run=outcome.run, action=outcome.tool, limit=1)[0]["decision"])
            return SETTLED.get(decision, decision)
        return "done" if isinstance(outcome, Done) else "denied" if isinstance(outcome, Refused) else "failed"

    def _about_users_place(self, call: Call) -> bool:
        place = str(call.arguments.get("place") or "")
        return call.tool in ABOUT_A_PLACE and place.casefold() in self._goal.text.casefold()

    async def _in_thread(self, work: Callable[[Caller], Outcome], tainted: bool) -> Outcome:
        loop, cancel = asyncio.get_running_loop(), threading.Event()

        def progress(update: Progress) -> None:
            loop.call_soon_threadsafe(self._face.progress, update)

        # A standing approval is for what the user asks. After untrusted text, a page may be the one asking.
        preview = self._face.preview or tainted
        caller = Caller(self._face.name, preview=preview, tainted=tainted, cancel=cancel, progress=progress)
        return await in_own_thread(partial(work, caller), cancel)
