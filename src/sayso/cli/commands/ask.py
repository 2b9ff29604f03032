import click

from sayso.cli.output import json_option, show, warn


@click.command()
@click.argument("text")
@json_option
def command(text: str, as_json: bool) -> None:
    """Ask one typed question, and print the answer."""
    if not text.strip():
        raise click.UsageError("TEXT is empty.")

    from sayso.app.mind import open_mind
    from sayso.cli import running
    from sayso.config import load
    from sayso.mind.turn import Turn

    async def ask() -> None:
        settings = load()
        async with open_mind(settings, warn) as mind:
            turn = Turn(text, settings.language)
            turn.confirmed.set()
            answer = "".join([piece async for piece in mind.answer(turn)]).strip()
            mind.replied(turn, answer, whole=True)
            show(as_json, {"text": answer, "tools": turn.tools}, answer)

    running.run(ask())
