import click

from sayso.cli.output import json_option, show, warn


@click.command()
@json_option
def command(as_json: bool) -> None:
    """List microphones and speakers. `audio.microphone` and `audio.speaker` pick one by name."""
    from sayso.audio.devices import devices

    found = devices("microphone") + devices("speaker")
    for device in found:
        record = {"kind": device.kind, "number": device.number, "name": device.name}
        show(as_json, record, f"{device.kind:<10} {device.number:>2}  {device.name}")
    if not found:
        warn("There is no audio device. Is one connected, and the sound server running?")
