import click

from sayso.cli.output import json_option, show


@click.command("approve")
@click.argument("run", required=False)
@click.option("--rollback", is_flag=True, help="Drop the plan instead.")
@json_option
def command(run: str | None, rollback: bool, as_json: bool) -> None:
    """Carry out a run's waiting plan, or list what waits."""
    from sayso.app.guard import open_guard
    from sayso.cli.guarded import report, terminal_caller
    from sayso.core.errors import SaysoError
    from sayso.guard import Refused

    if rollback and run is None:
        raise click.UsageError("Name the run to roll back. `sayso approve` lists them.")
    guard = open_guard()
    plans = guard.waiting(run)
    if run is None:
        for waiting in plans:
            show(as_json, {"tool": waiting.tool, **waiting.record()}, f"{waiting.run}  {waiting.message}")
        if not as_json:
            click.echo("`sayso show RUN` lists a plan's steps." if plans else "Nothing waits for approval.")
        return
    if not plans:
        raise SaysoError(f"Run {run} has no plan that waits: it is {guard.audit.run(run)['status']}.")
    for waiting in plans:
        outcome = guard.settle(waiting, not rollback, terminal_caller(execute=True, as_json=as_json))
        if rollback and isinstance(outcome, Refused):
            record = {"ok": True, "run": waiting.run, "executed": False, "result": None}
            show(as_json, record, f"Dropped: {waiting.message}")
            continue
        report(outcome, as_json)
        if outcome.exit_status:
            raise SystemExit(outcome.exit_status)
