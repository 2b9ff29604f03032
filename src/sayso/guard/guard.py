"""The one way to run a tool: validate, plan, check the policy, get approval, execute, and audit each of these."""

import hashlib
import json
import sqlite3
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

from sayso.config import Settings
from sayso.core.errors import BadUsage, Denied, SaysoError
from sayso.guard import stopping
from sayso.guard.audit import Audit, Run
from sayso.guard.context import Caller, Context, Progress
from sayso.guard.journal import Journal
from sayso.guard.outcomes import Done, Failed, Outcome, Refused, Stopped, Undone, Waiting
from sayso.guard.plan import Plan
from sayso.guard.policy import Policy
from sayso.guard.records import Records
from sayso.guard.tool import Result, Tool
from sayso.guard.waiting import WaitingRoom
from sayso.store import database

DAY_S = 86_400
BREAKER = (
    "CIRCUIT BREAKER: this was denied {times} times and will be denied every time. "
    "STOP. Do not retry it or try a way around it. Tell the user why it was denied: {reason}"
)
_STATUS = {Done: "done", Waiting: "waiting", Refused: "denied", Failed: "failed", Stopped: "stopped"}


class Guard:
    """Synchronous, and safe to share between threads."""

    def __init__(
        self, settings: Settings, catalogue: Mapping[str, Tool[Any]], in_private: Callable[[], bool] | None = None
    ) -> None:
        """`in_private` says whether the user is in private mode just now. Without it, the settings say."""
        self.settings = settings
        self.policy = Policy(settings.guard)
        self._catalogue = catalogue
        self._in_private = in_private or (lambda: settings.memory.private)
        self._added: dict[str, Tool[Any]] = {}
        self._records = Records()
        self._room = WaitingRoom(self._records)
        self._journal = Journal(self._records)
        self.audit = Audit(self._records)

    def close(self) -> None:
        self._records.close()

    def add(self, tool: Tool[Any]) -> None:
        if tool.name in self._catalogue:
            raise SaysoError(f"There is already a tool called {tool.name}.")
        self._added[tool.name] = tool

    def tools(self) -> list[Tool[Any]]:
        return [*self._catalogue.values(), *self._added.values()]

    def tool(self, name: str) -> Tool[Any]:
        if found := self._added.get(name) or self._catalogue.get(name):
            return found
        raise BadUsage(f"There is no tool called {name}. The tools are {', '.join([*self._catalogue, *self._added])}.")

    def call(self, name: str, arguments: Mapping[str, Any], caller: Caller, run: Run | None = None) -> Outcome:
        """Whoever passes a `run` (from `audit.begin`) marks how it ended."""
        context = Context(self.settings, self.policy, caller, run or self.audit.begin(caller.face, name))

        def work() -> Outcome:
            self.audit.prune(older_than_s=self.settings.guard.audit_days * DAY_S)
            with stopping.checked_by(lambda: self._check_not_stopped(context)):
                tool = self.tool(name)
            request = json.dumps(arguments, sort_keys=True, default=str, ensure_ascii=False)
            context.run.note(name, "" if self._is_private(tool) else request, decision="called")
            self._check_not_stopped(context)
            answer = tool.run(tool.validate(arguments), context)
            return self._answer(tool, answer, context, hashlib.sha256(ascii((name, request)).encode()).hexdigest())

        return self._audited(name, context, work, mark=run is None)

    def waiting(self, run: str | None = None) -> list[Waiting]:
        """Oldest first."""
        return self._room.current(None if run is None else self.audit.run(run)["id"])

    def waiting_runs(self) -> dict[int, str]:
        """The run of each waiting plan, by its id, oldest first. No plan is read."""
        return self._room.runs()

    def settle(self, waiting: Waiting, approved: bool, caller: Caller) -> Outcome:
        """Runs or drops a stored plan, on a person's word."""
        context = Context(self.settings, self.policy, caller, Run(waiting.run, self._records))
        # A goal that is still going marks its own run.
        mark = self.audit.run(waiting.run)["status"] != "running" and self._room.holds(waiting)

        def work() -> Outcome:
            if mark:
                context.run.mark("running")
            if approved:
                self._check_not_stopped(context)
                self.policy.check(waiting.plan, context.check)
            return self._settle(self.tool(waiting.tool), waiting, approved, context)

        return self._audited(waiting.tool, context, work, mark=mark)

    def changes(self, run: str) -> list[str]:
        """What undoing the run would reverse."""
        return self._journal.describe(run)

    def can_undo(self, run: str) -> bool:
        return self._journal.has(run)

    def undo(self, run: str | None = None, progress: Callable[[Progress], None] = lambda _: None) -> Undone:
        """Reverses a run, by default the last that changed files. It works while the KILL file is there."""
        if run is None and (run := self._journal.last_run()) is None:
            raise SaysoError("There is nothing to undo.")
        found = self.audit.run(run)
        if found["status"] == "running":
            self._records.catch_up()  # It may have ended when that could not be written.
            raise SaysoError(f"Run {found['id']} is still going. End it first, with `sayso stop`.")
        if not self._journal.has(found["id"]):
            raise SaysoError(f"Run {found['id']} has nothing to undo: it changed no files, was undone, or is too old.")
        record = Run(found["id"], self._records)
        try:
            deeds, left = self._journal.undo(record.id, lambda done, total: progress(Progress(done, total, "Undoing")))
        except KeyboardInterrupt:
            record.mark("partly undone")
            raise stopping.Interrupted(f"Cancelled midway. `sayso undo {record.id}` reverses the rest.") from None
        undone = Undone(record.id, found["title"], deeds, left)
        record.note("undo", " ".join([undone.message, *undone.left[:20]]), decision="done")
        record.mark("partly undone" if undone.left else "undone")
        return undone

    def _answer(self, tool: Tool[Any], answer: Result | Plan, context: Context, request: str | None) -> Outcome:
        """Takes a result as it is, and a plan through approval. A follow-up plan has no request."""
        if isinstance(answer, Result):
            return self._finished(tool, answer, context)
        plan, caller, follow_up = answer, context.caller, request is None
        if not plan.steps and plan.action is None:
            return self._finished(tool, Result(f"{plan.summary} {plan.remark}".strip(), plan.facts), context)
        # A tool that only reads may still have to ask, as before it sends a place's name away.
        if plan.tier > tool.tier and (plan.steps or not plan.harmless):
            raise Denied(f"{tool.name} made a plan that goes beyond what the tool declares.")
        self.policy.check(plan, context.check)
        self._drop_stale(request or "")
        if not (caller.preview or follow_up) and self.policy.approves(tool.name, plan):
            return self._execute(tool, plan, context, "a standing approval")
        keep_s = DAY_S * (self.settings.guard.trash_days if follow_up else 1)
        waiting = self._room.add(context.run.id, tool.name, request or "", plan, follow_up, keep_s)
        approved = None if caller.preview else caller.approve(waiting)
        return waiting if approved is None else self._settle(tool, waiting, approved, context)

    def _settle(self, tool: Tool[Any], waiting: Waiting, approved: bool, context: Context) -> Outcome:
        if not self._room.take(waiting):
            raise SaysoError("That plan no longer waits: it was settled, replaced by a newer one, or has expired.")
        if approved:
            return self._execute(tool, waiting.plan, context, f"the user ({context.caller.face})")
        if tool.release:
            tool.release(waiting.plan)
        raise Denied("The user declined the plan. Nothing was changed.")

    def _execute(self, tool: Tool[Any], plan: Plan, context: Context, approver: str) -> Outcome:
        from sayso.guard.execution import carry_out

        summary = "" if self._is_private(tool) else plan.summary
        context.run.note(tool.name, f"By {approver}. {summary}", decision="allowed")
        self._records.tend_reserve()
        self._records.catch_up()  # Nothing changes unless the approval is on record.
        context.check()
        if plan.action is not None and tool.perform:
            return self._answer(tool, tool.perform(plan.action, context), context, request=None)
        self._journal.empty_trash(older_than_s=self.settings.guard.trash_days * DAY_S)
        result = carry_out(plan, tool, self._journal, context)
        # Not after a failure: the plan may have been the only way to the work that it holds.
        if result.ok and tool.release:
            tool.release(plan)
        return self._finished(tool, result, context)

    def _finished(self, tool: Tool[Any], result: Result, context: Context) -> Outcome:
        run, undoable = context.run.id, self._journal.has(context.run.id)
        if result.ok:
            return Done(run, tool.name, result, undoable, tool.untrusted)
        return Failed(run, tool.name, result.summary, result=result, undoable=undoable)

    def _drop_stale(self, request: str) -> None:
        for stale in self._room.stale(request):
            if self._room.take(stale, even_expired=True):
                self._records.write(
                    "UPDATE runs SET status = 'previewed' WHERE id = ? AND status = 'waiting'", [stale.run]
                )
                with suppress(BadUsage):
                    if release := self.tool(stale.tool).release:
                        release(stale.plan)

    def _check_not_stopped(self, context: Context) -> None:
        if stopping.kill_file().exists():
            raise Denied(stopping.STOPPED)
        context.check()

    def _audited(self, name: str, context: Context, work: Callable[[], Outcome], mark: bool) -> Outcome:
        """Turns whatever happens into an outcome, and records it."""
        run = context.run
        outcome: Outcome = Failed(run.id, name, "Ended by an unexpected error.")
        try:
            outcome = work()
        except (stopping.Interrupted, KeyboardInterrupt) as stop:
            outcome = Stopped(run.id, name, str(stop) or "Cancelled.", self._journal.has(run.id))
        except Denied as denial:
            outcome = Refused(run.id, name, str(denial))
        except SaysoError as error:
            outcome = Failed(run.id, name, str(error), error.exit_status, undoable=self._journal.has(run.id))
        except OSError as error:
            reason = f"{error.filename}: {error.strerror}." if error.filename else str(error)
            outcome = Failed(run.id, name, reason, undoable=self._journal.has(run.id))
        except sqlite3.OperationalError as error:
            outcome = Failed(run.id, name, str(database.explained(error)), undoable=self._journal.has(run.id))
        finally:
            self._record(outcome, run, mark)
        return self._escalated(outcome) if isinstance(outcome, Refused) else outcome

    def _record(self, outcome: Outcome, run: Run, mark: bool) -> None:
        status = _STATUS[type(outcome)]
        private = isinstance(outcome, Done | Waiting) and self._is_private(self.tool(outcome.tool))
        run.note(outcome.tool, "" if private else outcome.message, decision=status)
        if mark:
            run.mark(status)

    def _is_private(self, tool: Tool[Any]) -> bool:
        """Whether the audit gets only that the tool ran, and not its arguments or result."""
        return tool.private or self._in_private()

    def _escalated(self, refused: Refused) -> Refused:
        limits = self.settings.guard
        times = self.audit.recent_denials(refused.tool, refused.message, limits.breaker_window_s)
        if times < limits.breaker_denials:
            return refused
        return Refused(refused.run, refused.tool, BREAKER.format(times=times, reason=refused.message), tripped=True)
