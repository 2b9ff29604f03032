import click

from sayso.cli.output import json_option, show, warn


@click.command("goal")
@click.argument("words", nargs=-1, required=True, metavar="GOAL")
@click.option("--execute", is_flag=True, help="Carry out changes that can be undone, and ask about the rest.")
@click.option("--max-steps", type=click.IntRange(min=1), help="The most tool calls. Default: goal.max_steps.")
@click.option(
    "--budget", type=click.FloatRange(0, 1e6), metavar="USD", help="The most to spend. Default: goal.budget_usd."
)
@json_option
def command(words: tuple[str, ...], execute: bool, max_steps: int | None, budget: float | None, as_json: bool) -> None:
    """Let the model reach a goal with the tools. Changes are only previewed, unless you add --execute."""
    import json
    import math
    import sys

    from sayso import config
    from sayso.app.goal import pursue
    from sayso.app.guard import open_guard
    from sayso.cli import running
    from sayso.cli.guarded import ask, report
    from sayso.guard import Outcome, Progress, Tier, Waiting
    from sayso.mind.goal import Call, Face

    async def approve(waiting: Waiting, tainted: bool) -> bool | None:
        # --execute came before the plan, so it covers none that is final or that a page may have asked for.
        if waiting.plan.tier is Tier.UNDOABLE and not (tainted or waiting.follow_up):
            return True
        if as_json or not sys.stdin.isatty():
            return None
        return ask(waiting)

    def progress(update: Call | Progress | Outcome) -> None:
        if isinstance(update, Call):
            warn(f"> {update.tool} {json.dumps(update.arguments, ensure_ascii=False)[:200]}")
        elif not isinstance(update, Progress):
            warn(f"  {update.message}")

    if not (text := " ".join(words).strip()):
        raise click.BadParameter("say what you want done", param_hint="GOAL")
    if budget and math.isnan(budget):  # It is in every range, and would set no limit.
        raise click.BadParameter("give a number of dollars", param_hint="--budget")
    settings = config.load()
    given = {name: value for name, value in {"max_steps": max_steps, "budget_usd": budget}.items() if value is not None}
    settings = settings.model_copy(update={"goal": settings.goal.model_copy(update=given)})
    guard = open_guard(settings)
    ending = running.run(pursue(text, Face("goal", approve, not execute, progress), settings, guard, warn))

    run = guard.audit.run(ending.run or "")
    if as_json:
        record = {"ok": not ending.exit_status, "run": ending.run, "status": ending.status, "text": ending.text}
        show(True, record | {"tools": ending.tools, "steps": run["steps"], "usd": run["usd"]}, "")
    else:
        # With a small model, the tool's own summary is the answer.
        summary = [outcome for outcome in ending.outcomes[-1:] if outcome.message == ending.text]
        if not (ending.error or summary):
            show(False, {}, ending.text)
        for outcome in guard.waiting(ending.run) or ([] if ending.error else summary):
            report(outcome, as_json=False)
        if not summary and guard.changes(run["id"]):
            show(False, {}, f"`sayso undo {ending.run}` reverses the changes.")
    warn(f"Run {ending.run}: {ending.status}. Steps: {run['steps']}. Cost: ${run['usd']:.4f}.")
    if ending.error:
        warn(f"sayso: {ending.error}")
    raise SystemExit(ending.exit_status)
