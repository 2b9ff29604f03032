import click

from sayso.cli.output import json_option, show, warn

HOW_TO_APPROVE = "Nothing has changed yet. `sayso approve {}` carries it out."


@click.command()
@click.argument("words", nargs=-1, required=True, metavar="TEXT")
@json_option
def command(words: tuple[str, ...], as_json: bool) -> None:
    """Make one typed request, and print the answer. A change waits for your approval."""
    if not (text := " ".join(words).strip()):
        raise click.UsageError("TEXT is empty.")

    import sys

    from sayso.app.mind import ask
    from sayso.cli import guarded, running
    from sayso.config import load
    from sayso.guard import Waiting

    left: list[Waiting] = []

    def approve(waiting: Waiting) -> bool | None:
        if sys.stdin.isatty() and not as_json:
            try:
                return guarded.ask(waiting)
            except click.Abort:
                return False
        left.append(waiting)
        return None

    async def answer() -> None:
        said, turn = await ask(text, load(), warn, approve)
        plans = [f"{guarded.preview(each)}\n{HOW_TO_APPROVE.format(each.run)}" for each in left]
        said = "\n".join(filter(None, [said, *plans]))
        show(as_json, {"text": said, "tools": turn.tools} | ({"waiting": left[-1].run} if left else {}), said)
        if turn.exit_status:
            raise click.exceptions.Exit(3 if turn.exit_status == 3 else 1)

    running.run(answer())
