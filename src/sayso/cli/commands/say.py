from pathlib import Path

import click

from sayso.cli.output import json_option, show

LONGEST_S = 24 * 3600


@click.command()
@click.argument("text")
@click.option("-o", "--output", type=click.Path(path_type=Path), help="Write an audio file instead.")
@json_option
def command(text: str, output: Path | None, as_json: bool) -> None:
    """Speak TEXT, through the running Sayso if there is one. It stays silent in a call or a meeting."""
    from sayso.desktop import control

    if output or control.ask({"do": "say", "text": text}, LONGEST_S) is None:
        from sayso.app.say import say, say_to_file
        from sayso.cli import running
        from sayso.config import load

        running.run(say_to_file(load(), text, output) if output else say(load(), text))
    if as_json:
        show(as_json, {"text": text, "file": output}, "")
