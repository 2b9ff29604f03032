from pathlib import Path

import click

from sayso.cli.output import json_option


@click.command()
@click.option("--input", "source", type=click.Path(path_type=Path), help="An audio file in place of the microphone.")
@click.option("--summary/--no-summary", default=True, help="Whether your chat model is given the transcript.")
@json_option
def command(source: Path | None, summary: bool, as_json: bool) -> None:
    """Record a meeting until Ctrl-C, with a transcript as it goes and a summary at the end."""
    from sayso.cli import running
    from sayso.cli.meeting import meeting
    from sayso.config import load

    running.run(meeting(load(), source, summary, as_json))
