import click

from sayso.cli.output import json_option, show, warn

LONGEST_S = 120
# The running Sayso first finishes what it is saying.
PATIENCE_S = 600


@click.command()
@click.option("--seconds", type=click.FloatRange(0.5, LONGEST_S), help="Stop after this long at the latest.")
@json_option
def command(seconds: float | None, as_json: bool) -> None:
    """Listen until you have finished speaking, and print the words. If nobody speaks, nothing is printed."""
    from sayso.desktop import control

    if seconds != seconds:
        raise click.BadParameter("nan is not a number of seconds.", param_hint="--seconds")

    def report(heard: dict[str, object]) -> None:
        if as_json or heard["heard"]:
            show(as_json, heard, str(heard["text"]))
        else:
            warn("No speech was heard.")

    if heard := control.ask({"do": "listen", "seconds": seconds}, PATIENCE_S):
        return report(heard)

    from sayso.app.listen import listen
    from sayso.cli import running
    from sayso.config import load

    return running.run(listen(load(), seconds, warn, report))
