import click

from sayso.cli.output import json_option, show


@click.command()
@click.option("--toggle", is_flag=True, help="Unmute if muted, for a single key.")
@json_option
def command(toggle: bool, as_json: bool) -> None:
    """Close Sayso's microphone until `sayso unmute`, across restarts too."""
    from sayso.desktop.mute import is_muted, set_muted

    muted = not (toggle and is_muted())
    show(as_json, {"muted": muted, "running": set_muted(muted)}, "Muted." if muted else "Unmuted.")
