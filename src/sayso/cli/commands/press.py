import click

from sayso.cli.output import json_option, show, warn


@click.command()
@click.argument("key", type=click.Choice(["tap", "down", "up", "add", "cancel"], case_sensitive=False), default="tap")
@json_option
def command(key: str, as_json: bool) -> None:
    """Press the running Sayso's push-to-talk key, from a key binding of your own.

    With no argument, start a turn or end the open one. For hold-to-speak, bind `down` (or `add`,
    which adds to what you just said) to the press and `up` to the release.
    """
    from sayso.core.errors import SaysoError
    from sayso.desktop import control

    status = control.ask({"do": "press", "key": key})
    if status is None:
        raise SaysoError("Sayso is not running. Start it with `sayso talk`.")
    if as_json:
        show(as_json, status, "")
    elif status["holds"] and key not in ("up", "cancel"):
        warn(f"The microphone is closed for {status['holds'][0]['text']}.")
