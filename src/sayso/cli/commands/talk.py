from pathlib import Path

import click

from sayso.cli.output import json_option, show_progress


@click.command()
@click.option("--listen", type=click.Choice(["ptt", "vad", "wake"]), help="Push-to-talk, hands-free or wake word.")
@click.option("--input", "source", type=click.Path(path_type=Path), help="An audio file in place of the microphone.")
@click.option("--output", "target", type=click.Path(path_type=Path), help="An audio file in place of the speaker.")
@click.option("--web", is_flag=True, help="Also serve a page with the conversation, approvals and an avatar.")
@click.option("--agent", metavar="NAME", help="Talk to claude, opencode, codex or pi, or type into tmux:PANE.")
@click.option("--audio-path", is_flag=True, help="Keep each turn's recording, and pass on its path with the words.")
@click.option("--ear-only", is_flag=True, help="Only report what is said. With --json, for another program to read.")
@json_option
def command(
    listen: str | None,
    source: Path | None,
    target: Path | None,
    web: bool,
    agent: str | None,
    audio_path: bool,
    ear_only: bool,
    as_json: bool,
) -> None:
    """Hold a spoken conversation."""
    if bool(source) != bool(target):
        raise click.UsageError("--input and --output go together.")
    if source and target and target.exists() and target.samefile(source):
        raise click.UsageError("--output would overwrite --input.")
    if ear_only and agent is not None:
        raise click.UsageError("--ear-only passes the words to no agent. Leave out one of them.")
    if audio_path and agent is None and not ear_only:
        raise click.UsageError("--audio-path goes with --agent or --ear-only.")

    show_progress("Starting...")
    from sayso.cli import running
    from sayso.cli.talking import Partner, talk
    from sayso.config import load

    settings = load()
    mode = listen or ("vad" if source else settings.ear.listen)
    ear = settings.ear.model_copy(update={"listen": mode, "keep_audio": audio_path or settings.ear.keep_audio})
    partner, files = Partner(agent, audio_path, ear_only), (source, target) if source and target else None
    running.run(talk(settings.model_copy(update={"ear": ear}), partner, files, web, as_json))
