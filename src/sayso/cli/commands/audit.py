import click

from sayso.cli.output import json_option, show


@click.command("audit")
@click.option("--denied", is_flag=True, help="Only denials.")
@click.option("--grep", default="", metavar="TEXT", help="Only events that hold this text.")
@click.option("--action", default="", metavar="NAME", help="Only this tool or action.")
@click.option("--run-id", default="", metavar="RUN", help="Only this run.")
@click.option("--limit", default=50, type=click.IntRange(1, 10**9), metavar="N", help="The newest N that match (50).")
@json_option
def command(denied: bool, grep: str, action: str, run_id: str, limit: int, as_json: bool) -> None:
    """Show what tools were asked to do, and what the guard decided."""
    from sayso.app.guard import open_guard
    from sayso.cli.guarded import event_line

    audit = open_guard().audit
    run = run_id and audit.run(run_id)["id"]
    for event in audit.events(denied=denied, grep=grep, action=action, run=run, limit=limit):
        show(as_json, event, event_line(event))
