"""Carrying out an order: copy, let the agent work, check, judge, and offer the change or drop it."""

import os
import shlex
import shutil
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

from sayso.core.errors import Denied, SaysoError
from sayso.engines.coding_agents import Agent, find_agent
from sayso.guard import Context, Plan, Result, sandbox
from sayso.guard.outcomes import plural
from sayso.guard.sandbox import StandIn
from sayso.guard.stopping import Interrupted
from sayso.tools import _scratch
from sayso.tools._budget import Budget
from sayso.tools._coding import full_disk
from sayso.tools._coding.change import PATCH, Change, first_few, set_aside, steps
from sayso.tools._coding.copy import IsolatedCopy
from sayso.tools._coding.order import Order
from sayso.tools._coding.workplace import Checked, Workplace
from sayso.tools._judge import MAX_EXHIBIT, Judge, judging_model, model_judge, verdict

MAX_SAID, MAX_SHOWN = 2000, 200_000
QUESTION = "Does the diff meet the goal, wholly and correctly?"
FOLLOW_UP = """{goal}

Your earlier work on this is in the working tree, and was not accepted. Put this right:
{fault}
{details}"""


def carry_out(action: Mapping[str, Any], context: Context) -> Result | Plan:
    order = Order(**action)
    if order.sandboxed and not sandbox.bubblewrap():
        raise Denied("The plan was approved with a sandbox, and there is none now.")
    context.policy.writable(order.repository)
    job = _Job(order, context)
    with full_disk.explained(), ExitStack() as unless_kept:
        aside = _scratch.kept(context.settings.guard.trash_days)
        unless_kept.callback(shutil.rmtree, aside, ignore_errors=True)
        with isolated(order.repository, context) as copy, full_disk.rescuing(copy, context):
            try:
                outcome = job.work(copy, aside)
            except SaysoError as error:
                if not isinstance(error, Interrupted) and _saves_work(copy, aside, context):
                    unless_kept.pop_all()
                    error.args = (f"{error}\nThe agent's unfinished work is in {os.path.join(aside, PATCH)}",)
                raise
        if isinstance(outcome, Plan):
            context.policy.check(outcome, context.check)
            unless_kept.pop_all()
        return outcome


def _saves_work(copy: IsolatedCopy, aside: str, context: Context) -> bool:
    """It was paid for, even if the agent then failed or ran out of time or money."""
    with suppress(SaysoError):
        return bool(set_aside(copy, aside, context).paths)
    return False


def release(plan: Plan) -> None:
    if patch := plan.facts.get("patch"):
        shutil.rmtree(os.path.dirname(patch), ignore_errors=True)


@contextmanager
def isolated(repository: str, context: Context) -> Iterator[IsolatedCopy]:
    with _scratch.temporary() as scratch, tempfile.TemporaryFile(dir=scratch, buffering=2**20) as record:
        os.mkdir(folder := os.path.join(scratch, os.path.basename(repository)))
        yield IsolatedCopy(repository, folder, record, context)


class _Job:
    def __init__(self, order: Order, context: Context) -> None:
        self._order, self._context = order, context
        self._agent = find_agent(order.agent, context.settings.coding)
        self._budget = Budget(context.run, order.budget_usd)
        self._judge = _judge_for(self._agent, self._budget, context) if order.judges else None
        self._facts: dict[str, Any] = {"agent": self._agent.title, "path": order.repository}

    def work(self, copy: IsolatedCopy, aside: str) -> Result | Plan:
        """The change is put in the folder `aside`."""
        order, request = self._order, self._order.goal
        for iteration in range(1, order.rounds + 1):
            said = self._workplace(copy).ask(self._agent, request, self._budget).strip()[-MAX_SAID:]
            change = set_aside(copy, aside, self._context)
            checked = self._check(copy) if order.check and change.paths else None
            self._facts |= {"iterations": iteration, "said": said, "files": change.paths, "sandboxed": copy.sandboxed}
            self._facts |= {"left_out": change.left_out, "check": checked and vars(checked)}
            fault, details = self._fault(change, checked)
            if not fault:
                return self._offer(change, checked, copy, aside)
            self._context.run.note(order.agent, f"Round {iteration}: {fault}")
            request = FOLLOW_UP.format(goal=order.goal, fault=fault, details=details).replace("\0", "")
        rounds = f" after {order.rounds} rounds" if order.rounds > 1 else ""
        summary = f"{fault} The work was dropped{rounds}." if change.paths else fault
        diff = change.diff[:MAX_SHOWN]
        facts = self._facts | self._budget.facts | {"diff": diff}
        return Result(summary, facts, "\n".join(filter(None, [diff, said, details])), ok=False)

    def _fault(self, change: Change, checked: Checked | None) -> tuple[str, str]:
        """In a sentence, and at length. Both are empty if the work is good."""
        if not change.paths:
            return f"{self._agent.title} changed nothing. {change.remark}".strip(), ""
        if checked and not checked.passed:
            return checked.summary, checked.output
        if self._judge is None:
            return "", ""
        if len(change.diff) > MAX_EXHIBIT:
            return f"The diff is over {MAX_EXHIBIT:,} characters, which is more than the judge reads.", ""
        exhibits = {
            "The diff": change.diff + change.remark,
            "The check": f"{checked.summary}\n{checked.output}" if checked else "None was run.",
        }
        found = verdict(self._judge, self._order.judges, QUESTION, self._order.goal, exhibits)
        self._facts |= {"votes": found.votes, "objections": found.objections}
        self._context.run.note("judge", f"{found.votes} of {self._order.judges} said OK. {found.objections}")
        return ("", "") if found.passed else ("The judge did not accept the change.", found.objections)

    def _check(self, copy: IsolatedCopy) -> Checked:
        before = {path for path, _ in copy.files()}
        checked = self._workplace(copy).check(self._order.check)
        for path in [path for path, _ in copy.files() if path not in before]:
            os.remove(f"{copy.folder}/{path}")  # Or the next round would take it for the agent's work.
        return checked

    def _workplace(self, copy: IsolatedCopy) -> Workplace:
        folder = os.path.normpath(os.path.join(copy.seen_at, self._order.subfolder))
        nearest_first = sorted((os.path.join(copy.seen_at, path) for path in copy.dependencies), key=len, reverse=True)
        around = [path for path in nearest_first if (folder + os.sep).startswith(os.path.dirname(path) + os.sep)]
        return Workplace(folder, copy.stand_ins(), around, self._context)

    def _offer(self, change: Change, checked: Checked | None, copy: IsolatedCopy, aside: str) -> Plan:
        patch, budget = os.path.join(aside, PATCH), self._budget
        files = f"{plural(len(change.paths), 'file')} in {copy.repository}: {first_few(change.paths)}"
        said = [
            f"{self._agent.title} proposes a change to {files}.",
            checked.summary if checked else "No check was run.",
            "The judge said OK." if self._judge else "",
            f"It cost ${budget.spent_usd:.2f}." if budget.all_measured else "Its cost is unmeasured.",
        ]
        rest = f"\n... The whole diff is in {patch}" if change.diff[MAX_SHOWN:] else ""
        merge = ["git", "-C", copy.repository, "apply", "--reject", patch]
        return Plan(
            " ".join(filter(None, said)),
            steps(change, copy, aside),
            self._facts | budget.facts | {"patch": patch},
            detail=change.diff[:MAX_SHOWN] + rest,
            remark=change.remark,
            when_done=f"Applied {self._agent.title}'s change to {files}. Nothing was staged or committed.",
            on_conflict=f"To merge the change yourself: {shlex.join(merge)}",
        )


def _judge_for(agent: Agent, budget: Budget, context: Context) -> Judge:
    if choice := judging_model(context.settings):
        return model_judge(choice, budget, context)

    def fresh_session(prompt: str) -> str:
        with _scratch.temporary() as empty:
            return Workplace(empty, [StandIn(empty, empty, writable=True)], (), context).ask(agent, prompt, budget)

    return fresh_session
