import click

from sayso.cli.output import json_option, show


@click.command("show")
@click.argument("run")
@json_option
def command(run: str, as_json: bool) -> None:
    """Show one run: its events and cost, the files that it changed, and any plan that waits."""
    from sayso.app.guard import open_guard
    from sayso.cli.guarded import event_line, preview, run_line, totals

    guard = open_guard()
    found = guard.audit.run(run)
    events, changes, plans = guard.audit.events(run=found["id"]), guard.changes(found["id"]), guard.waiting(found["id"])
    lines = [run_line(found), totals(found), *map(event_line, events)]
    lines += ["Changes that `sayso undo` reverses:", *(f"  {change}" for change in changes)] if changes else []
    lines += [f"Waiting for approval:\n{preview(waiting, None)}" for waiting in plans]
    waiting = [plan.record(None)["result"] for plan in plans]
    show(as_json, {**found, "events": events, "changes": changes, "waiting": waiting}, "\n".join(lines))
