import click

from sayso.cli.output import erase_progress, json_option, show


@click.command("undo")
@click.argument("run", required=False)
@json_option
def command(run: str | None, as_json: bool) -> None:
    """Reverse a run's changes to files (default: the last such run)."""
    from sayso.app.guard import open_guard
    from sayso.cli.guarded import progress_line
    from sayso.guard.outcomes import LISTED_STEPS

    undone = open_guard().undo(run, progress_line())
    erase_progress()
    again = [f"Once that is cleared up, `sayso undo {undone.run}` tries the rest again."] if undone.left else []
    record = {"ok": not undone.left, "run": undone.run, "restored": undone.restored, "left": undone.left}
    show(as_json, record, "\n".join([*undone.left[:LISTED_STEPS], undone.message, *again]))
    raise SystemExit(1 if undone.left else 0)
