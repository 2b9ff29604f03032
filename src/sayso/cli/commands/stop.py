import click

from sayso.cli.output import json_option, show


@click.command("stop")
@click.option("--clear", is_flag=True, help="Let tools run again.")
@json_option
def command(clear: bool, as_json: bool) -> None:
    """End every running tool, and let none start until --clear."""
    from sayso.guard import stopping

    if clear:
        stopping.resume()
    else:
        stopping.stop()
    record = {"stopped": not clear, "file": stopping.kill_file()}
    show(as_json, record, "Tools may run again." if clear else stopping.STOPPED)
