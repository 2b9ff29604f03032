import click

from sayso.cli.output import json_option, show


@click.command("tools")
@click.argument("name", required=False)
@click.option("--markdown", is_flag=True, help="Print the whole reference, with every parameter.")
@json_option
def command(name: str | None, markdown: bool, as_json: bool) -> None:
    """List the tools, or show one tool's parameters."""
    from sayso.app.guard import open_guard
    from sayso.tools import Catalogue
    from sayso.tools._reference import reference, section

    if markdown:
        click.echo(reference(Catalogue().values()))
        return
    guard = open_guard()
    for tool in [guard.tool(name)] if name else guard.tools():
        tier = tool.tier.name.lower()
        record = {"name": tool.name, "description": tool.description, "tier": tier, "parameters": tool.schema}
        show(as_json, record, section(tool) if name else f"{tool.name:<20} {tier:<13} {tool.description}")
