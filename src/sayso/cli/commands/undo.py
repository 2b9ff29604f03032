import click

from sayso.cli.output import erase_progress, json_option, show


@click.command("undo")
@click.argument("run", required=False)
@json_option
def command(run: str | None, as_json: bool) -> None:
    """Reverse a run's changes to files (default: the last such run)."""
    from sayso.app.guard import open_guard
    from sayso.cli.guarded import progress_line, undo_report

    undone = open_guard().undo(run, progress_line())
    erase_progress()
    record = {"ok": not undone.left, "run": undone.run, "restored": undone.restored, "left": undone.left}
    show(as_json, record, undo_report(undone))
    raise SystemExit(1 if undone.left else 0)
