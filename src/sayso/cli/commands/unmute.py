import click

from sayso.cli.output import json_option, show


@click.command()
@json_option
def command(as_json: bool) -> None:
    """Let Sayso use the microphone again."""
    from sayso.desktop.mute import set_muted

    show(as_json, {"muted": False, "running": set_muted(False)}, "Unmuted.")
