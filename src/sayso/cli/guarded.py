"""The terminal as a face of the guard: previews, questions, progress and outcomes."""

import signal
import sys
import time
from collections.abc import Callable, Mapping
from typing import Any

import click

from sayso.cli.output import printable, show, warn
from sayso.guard import Caller, Done, Failed, Outcome, Progress, Stopped, Tier, Waiting
from sayso.guard.outcomes import LISTED_STEPS, plural

QUIET_S = 0.5
_CLEAR_LINE = "\r\x1b[K"


def terminal_caller(*, execute: bool, as_json: bool) -> Caller:
    """`execute` approves the plan that was asked for. One that follows from it is put to the user."""

    def approve(waiting: Waiting) -> bool | None:
        if not waiting.follow_up:
            return True
        return ask(waiting) if sys.stdin.isatty() and not as_json else None

    caller = Caller("cli", approve, preview=not execute, progress=_progress_line())
    signal.signal(signal.SIGTERM, lambda *_: caller.cancel.set())
    return caller


def ask(waiting: Waiting) -> bool:
    warn(preview(waiting))
    if waiting.plan.tier is Tier.IRREVERSIBLE:
        typed = click.prompt('This cannot be undone. Type "confirm" to go ahead', default="no", err=True)
        return str(typed).strip().lower() == "confirm"
    return click.confirm("Go ahead?", err=True)


def ask_on_event_loop(waiting: Waiting) -> bool:
    cancel = signal.signal(signal.SIGINT, signal.default_int_handler)  # asyncio's would not end the prompt
    try:
        return ask(waiting)
    finally:
        signal.signal(signal.SIGINT, cancel)


def preview(waiting: Waiting, limit: int | None = LISTED_STEPS) -> str:
    plan = waiting.plan
    lines = ["  " + line.replace("\n", "\\n") for line in plan.lines(limit)]
    if more := len(plan.steps) - len(lines):
        lines.append(f"  ... and {more:,} more, which `sayso show {waiting.run}` lists")
    return "\n".join(filter(None, [*lines, plan.detail, waiting.message]))


def report(outcome: Outcome, as_json: bool) -> None:
    if sys.stderr.isatty():
        click.echo(_CLEAR_LINE, err=True, nl=False)
    if as_json:
        show(True, outcome.record(None) if isinstance(outcome, Waiting) else outcome.record(), "")
        return
    match outcome:
        case Waiting(run):
            caution = " It cannot be undone." if outcome.plan.tier is Tier.IRREVERSIBLE else ""
            show(False, {}, f"{preview(outcome)}\nThis is a preview. `sayso approve {run}` carries it out.{caution}")
        case Done(result=result):
            show(False, {}, "\n".join(filter(None, [result.text.rstrip("\n"), result.summary])))
        case _:
            if isinstance(outcome, Failed) and outcome.result and outcome.result.text:
                show(False, {}, outcome.result.text.rstrip("\n"))
            warn(f"sayso: {outcome.message}")
    if isinstance(outcome, Done | Failed | Stopped) and outcome.undoable:
        show(False, {}, f"`sayso undo {outcome.run}` reverses the changes.")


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


def _progress_line() -> Callable[[Progress], None]:
    started = time.monotonic()

    def draw(progress: Progress) -> None:
        if sys.stderr.isatty() and time.monotonic() - started > QUIET_S:
            amount = f"{progress.done / progress.total:.0%}" if progress.total else f"{progress.done:,.0f}"
            click.echo(f"{_CLEAR_LINE}{printable(progress.message)[:60]}: {amount}", err=True, nl=False)

    return draw
