import click

from sayso.cli.output import json_option, show


@click.command("runs")
@click.option("--summary", is_flag=True, help="Totals over all runs.")
@click.option("--limit", default=20, type=click.IntRange(1, 10**9), metavar="N", help="The newest N (20).")
@json_option
def command(summary: bool, limit: int, as_json: bool) -> None:
    """List recent runs, newest first."""
    from sayso.app.guard import open_guard
    from sayso.cli.guarded import run_line, totals

    audit = open_guard().audit
    if summary:
        whole = audit.summary()
        statuses = [f"{number:>7,}  {status}" for status, number in whole["by_status"].items()]
        show(as_json, whole, "\n".join([*statuses, f"{whole['runs']:>7,}  in all: {totals(whole)}"]))
        return
    for run in audit.runs(limit):
        show(as_json, run, run_line(run))
