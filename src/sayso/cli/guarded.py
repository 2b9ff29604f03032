"""The terminal as a face of the guard: previews, questions, progress and outcomes."""

import signal
import sys
import time
from collections.abc import Callable, Mapping
from itertools import islice
from typing import Any

import click

from sayso.cli.output import erase_progress, show, show_progress, warn
from sayso.guard import Caller, Done, Failed, Outcome, Progress, Stopped, Tier, Undone, Waiting
from sayso.guard.outcomes import LISTED_STEPS, plural

QUIET_S = 0.5
PREVIEW = "This is a preview. `sayso approve {0}` carries it out."
FOLLOW_UP = "Your files have not changed yet. `sayso approve {0}` applies this, or with --rollback drops it."


def terminal_caller(*, execute: bool, as_json: bool) -> Caller:
    """`execute` approves the plan that was asked for. One that follows from it is put to the user."""

    def approve(waiting: Waiting) -> bool | None:
        if not waiting.follow_up:
            return True
        return ask(waiting) if sys.stdin.isatty() and not as_json else None

    signal.signal(signal.SIGTERM, signal.default_int_handler)  # The guard ends a run as it does on Ctrl-C.
    return Caller("cli", approve, preview=not execute, progress=progress_line())


def ask(waiting: Waiting) -> bool:
    warn(preview(waiting))
    on_interrupt = signal.signal(signal.SIGINT, signal.default_int_handler)  # An event loop's would not end the prompt.
    try:
        if waiting.plan.tier is not Tier.IRREVERSIBLE:
            return click.confirm("Go ahead?", err=True)
        typed = click.prompt('This cannot be undone. Type "confirm" to go ahead', default="no", err=True)
        return str(typed).strip().lower() == "confirm"
    finally:
        signal.signal(signal.SIGINT, on_interrupt)


def preview(waiting: Waiting, limit: int | None = LISTED_STEPS) -> str:
    plan = waiting.plan
    lines = ["  " + line.replace("\n", "\\n") for line in plan.lines(limit)]
    if more := len(plan.steps) - len(lines):
        lines.append(f"  ... and {more:,} more, which `sayso show {waiting.run}` lists")
    return "\n".join(filter(None, [*lines, plan.detail.rstrip("\n"), waiting.message]))


def report(outcome: Outcome, as_json: bool) -> None:
    erase_progress()
    if as_json:
        show(True, outcome.record(None) if isinstance(outcome, Waiting) else outcome.record(), "")
        return
    match outcome:
        case Waiting(run):
            caution = " It cannot be undone." if outcome.plan.tier is Tier.IRREVERSIBLE else ""
            advice = FOLLOW_UP if outcome.follow_up else PREVIEW
            show(False, {}, f"{preview(outcome)}\n{advice.format(run)}{caution}")
        case Done(result=result):
            show(False, {}, "\n".join(filter(None, [result.text.rstrip("\n"), result.summary])))
        case _:
            if isinstance(outcome, Failed) and outcome.result and outcome.result.text:
                show(False, {}, outcome.result.text.rstrip("\r\n"))
            warn(f"sayso: {outcome.message}")
    if isinstance(outcome, Done | Failed | Stopped) and outcome.undoable:
        show(False, {}, f"`sayso undo {outcome.run}` reverses the changes.")


def undo_report(undone: Undone) -> str:
    lines = [f"  {deed} {path}".replace("\n", "\\n") for path, deed in islice(undone.deeds.items(), LISTED_STEPS)]
    if more := undone.restored - len(lines):
        lines.append(f"  ... and {more:,} more")
    again = [f"Once that is cleared up, `sayso undo {undone.run}` tries the rest again."] if undone.left else []
    return "\n".join([*lines, *undone.left[:LISTED_STEPS], undone.message, *again])


def run_line(run: Mapping[str, Any]) -> str:
    return f"{run['id']}  {_clock(run['started'])}  {run['face']:<5}  {run['status']:<11}  {run['title']}"


def event_line(event: Mapping[str, Any]) -> str:
    cost = "" if event["usd"] is None else f"${event['usd']:.4f} "
    detail = event["detail"].replace("\n", " ")
    return f"{_clock(event['time'])}  {event['run']}  {event['decision']:<7}  {event['action']}  {cost}{detail}"


def totals(record: Mapping[str, Any]) -> str:
    return f"{plural(record['steps'], 'step')}, {record['denied']:,} denied, ${record['usd']:.4f} spent"


def _clock(seconds: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(seconds))


def progress_line() -> Callable[[Progress], None]:
    started = time.monotonic()

    def draw(progress: Progress) -> None:
        if time.monotonic() - started > QUIET_S:
            amount = f"{progress.done / progress.total:.0%}" if progress.total else f"{progress.done:,.0f}"
            show_progress(f"{progress.message[:60]}: {amount}")

    return draw
