import click

from sayso.cli.output import json_option, show


@click.command("doctor")
@json_option
def command(as_json: bool) -> None:
    """Check the settings and this machine, and say how to fix what is wrong."""
    from sayso.app.doctor import examine

    needed = 0
    for finding in examine():
        needed += finding.status == "fail"
        text = "\n".join(filter(None, [finding.detail, finding.fix and f"Fix: {finding.fix}"]))
        show(as_json, vars(finding), f"{finding.status:<5} {finding.check:<11} " + text.replace("\n", "\n" + " " * 18))
    if not as_json:
        click.echo(f"\nFixes needed: {needed}." if needed else "\nNothing needs a fix.")
    raise SystemExit(bool(needed))
