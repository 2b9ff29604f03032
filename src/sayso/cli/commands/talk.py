from pathlib import Path

import click

from sayso.cli.output import json_option


@click.command()
@click.option("--listen", type=click.Choice(["ptt", "vad", "wake"]), help="Push-to-talk, hands-free or wake word.")
@click.option("--input", "source", type=click.Path(path_type=Path), help="An audio file in place of the microphone.")
@click.option("--output", "target", type=click.Path(path_type=Path), help="An audio file in place of the speaker.")
@click.option("--web", is_flag=True, help="Also serve a page with the conversation, approvals and an avatar.")
@json_option
def command(listen: str | None, source: Path | None, target: Path | None, web: bool, as_json: bool) -> None:
    """Hold a spoken conversation."""
    if bool(source) != bool(target):
        raise click.UsageError("--input and --output go together.")
    if source and target and target.exists() and target.samefile(source):
        raise click.UsageError("--output would overwrite --input.")

    from sayso.cli import running
    from sayso.cli.talking import talk
    from sayso.config import load

    settings = load()
    mode = listen or ("vad" if source else settings.ear.listen)
    settings = settings.model_copy(update={"ear": settings.ear.model_copy(update={"listen": mode})})
    running.run(talk(settings, (source, target) if source and target else None, web, as_json))
