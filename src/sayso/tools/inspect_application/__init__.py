"""Having REA, a reverse-engineering tool, analyse a quarantined copy of an application."""

import os
import shutil
from collections.abc import Mapping
from contextlib import AbstractContextManager, ExitStack, nullcontext
from typing import Any

from pydantic import Field

from sayso.core.errors import BadUsage, Denied, SaysoError
from sayso.engines.coding_agents import locate
from sayso.guard import Context, Params, Plan, Result, Tier, Tool, sandbox
from sayso.guard.children import plain_environment, run_child
from sayso.guard.globs import inside
from sayso.guard.outcomes import plural
from sayso.guard.sandbox import Sandbox
from sayso.tools import _scratch
from sayso.tools._budget import Budget
from sayso.tools._commands import filled_in, named_files
from sayso.tools._installed import installed
from sayso.tools._judge import judging_model, model_judge, verdict
from sayso.tools.inspect_application.evidence import Evidence, read_evidence
from sayso.tools.inspect_application.quarantine import quarantine

MAX_EVIDENCE = 2**30
IDS_IN_A_NOTE = 25
QUESTION = "Does the evidence about this application answer the goal?"


class Inspect(Params):
    goal: str = Field(min_length=1, max_length=4000, pattern=r"^[^\x00]*$", description="What you want to know.")
    target: str = Field(description="The application: a file or a folder.")


def propose(params: Inspect, context: Context) -> Plan:
    _program(context)
    target = context.policy.readable(params.target)
    if not (os.path.isfile(target) or os.path.isdir(target)):
        raise Denied(f"{target} is a device, pipe or socket.")
    if inside(os.path.realpath(os.path.expanduser("~")), target):
        raise Denied(f"{target} takes in your whole home folder. Name the application itself.")
    said = [
        f"Run REA on a copy of {target}.",
        "The judge's model will read the evidence." if context.settings.inspection.judge else "",
        "" if sandbox.bubblewrap() else "There is no sandbox here, so it could reach your other files.",
    ]
    return Plan(" ".join(filter(None, said)), action={"goal": params.goal, "target": target}, folder=target)


def inspect(action: Mapping[str, Any], context: Context) -> Result:
    settings, days, goal = context.settings.inspection, context.settings.guard.trash_days, action["goal"]
    program, target = _program(context), context.policy.readable(action["target"])
    budget, model = Budget(context.run, context.settings.coding.budget_usd), judging_model(context.settings)
    judge = model_judge(model, budget, context) if settings.judge and model else None
    with ExitStack() as unless_read, _folder_for_copy(settings.keep_copy, days) as folder:
        copy = quarantine(target, folder, context)
        if settings.keep_copy:
            context.run.note("quarantine", copy.path)
        saved = os.path.join(_scratch.kept(days), "evidence.json")
        unless_read.callback(shutil.rmtree, os.path.dirname(saved))
        _analyse(program, goal, copy.path, saved, context)
        evidence = read_evidence(saved, "--json" in settings.arguments, context)
        unless_read.pop_all()
    _record(evidence, target, context)
    summary = f"REA analysed {plural(copy.files, 'file')} of {os.path.basename(target)}. The evidence is in {saved}."
    facts = {"goal": goal, "sha256": evidence.sha256, "evidence_ids": evidence.ids, "evidence_file": saved}
    facts |= {"left_out": copy.left_out, "copy": copy.path if settings.keep_copy else None}
    facts |= {"truncated": not evidence.is_whole, "evidence": evidence.excerpt}
    if judge is None:
        return Result(summary, facts, evidence.excerpt)
    exhibits = {"The evidence" if evidence.is_whole else "The start of the evidence": evidence.excerpt}
    found = verdict(judge, context.settings.coding.judge_replicas, QUESTION, goal, exhibits)
    opinion = "The judge said OK." if found.passed else f"The judge was not satisfied: {found.objections}"
    context.run.note("judge", opinion)
    facts |= {"answers_goal": found.passed, **budget.facts}
    return Result(f"{summary} {opinion}", facts, evidence.excerpt, ok=found.passed)


def _folder_for_copy(keep: bool, days: int) -> AbstractContextManager[str]:
    return nullcontext(_scratch.kept(days)) if keep else _scratch.temporary()


def _program(context: Context) -> str:
    settings = context.settings.inspection
    if not settings.enabled:
        raise Denied("inspect_application is off. To use it, install REA and set inspection.enabled = true.")
    if settings.judge and judging_model(context.settings) is None:
        raise BadUsage("inspection.judge needs a model server. Set coding.judge.base_url, or model.base_url.")
    if (program := locate(settings.binary)) is None:
        raise SaysoError(
            f"{settings.binary} is not installed. Run `npm install -g rea-agents`, or set inspection.binary."
        )
    return program


def _analyse(program: str, goal: str, copy: str, saved: str, context: Context) -> None:
    settings, folder = context.settings.inspection, os.path.dirname(copy)
    words, variables = filled_in([program, *settings.arguments], goal=goal, target=copy)
    box = Sandbox(unsearched=[*installed(named_files([program, *settings.arguments]), context.policy), folder])

    def watch() -> None:
        if os.path.getsize(saved) > MAX_EVIDENCE:
            raise SaysoError(f"REA printed more than {MAX_EVIDENCE >> 30} GiB. Name a part of the application.")

    with open(saved, "xb") as output:
        finished = run_child(
            words,
            context,
            folder=folder,
            tether=True,
            environment=plain_environment() | variables | ({"HOME": "/tmp"} if sandbox.bubblewrap() else {}),
            sandbox=box,
            timeout_s=settings.timeout_s,
            stdout=output,
            watch=watch,
        )
    if finished.status:
        with open(saved, errors="replace") as printed:  # REA gives its reasons on standard output.
            reason = f"{printed.read(1000)} {finished.stderr[-1000:]}".strip()
        raise SaysoError(f"REA ended with status {finished.status}. {reason}")


def _record(evidence: Evidence, target: str, context: Context) -> None:
    context.run.note("evidence", f"SHA-256 {evidence.sha256}, {evidence.size:,} bytes, about {target}")
    for start in range(0, len(evidence.ids), IDS_IN_A_NOTE):
        context.run.note("evidence", f"ids {' '.join(evidence.ids[start : start + IDS_IN_A_NOTE])}")


tool = Tool(
    "inspect_application",
    "Find out how a local application works, by running REA on a quarantined copy. Off unless the user turns it on.",
    Inspect,
    propose,
    Tier.IRREVERSIBLE,
    untrusted=True,
    perform=inspect,
)
