import click

from sayso.cli.output import json_option, show


@click.command()
@click.argument("programs", nargs=-1, metavar="[NAME]...")
@json_option
def command(programs: tuple[str, ...], as_json: bool) -> None:
    """Stop taking a program's recording for a call. With no NAME, the program that is recording now."""
    from sayso.desktop.ignoring import ignore, program_recording

    names = programs or (program_recording(),)
    ignore(names)
    show(as_json, {"ignored": names}, f"Sayso now keeps listening while {' or '.join(names)} records.")
