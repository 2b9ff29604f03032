import click

from sayso.cli.output import json_option


@click.command("run")
@click.argument("tool")
@click.option("--params", "-p", default="{}", metavar="JSON", help="The tool's parameters, as a JSON object.")
@click.option("--execute", is_flag=True, help="Carry out the plan instead of previewing it.")
@json_option
def command(tool: str, params: str, execute: bool, as_json: bool) -> None:
    """Run one tool. Changes are only previewed, unless you add --execute."""
    import json
    from contextlib import closing

    from sayso.core import garbage

    with garbage.starting_tools():
        from sayso.app.guard import open_guard
        from sayso.cli.guarded import report, terminal_caller

    try:
        arguments = json.loads(params)
    except (ValueError, RecursionError) as error:
        raise click.BadParameter(f"not valid JSON: {error}", param_hint="--params") from None
    if not isinstance(arguments, dict):
        raise click.BadParameter('give an object, such as {"path": "~/Downloads"}', param_hint="--params")
    with closing(open_guard()) as guard:
        outcome = guard.call(tool, arguments, terminal_caller(execute=execute, as_json=as_json))
        report(outcome, as_json)
    raise SystemExit(outcome.exit_status)
