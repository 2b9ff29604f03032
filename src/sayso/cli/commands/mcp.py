import click

from sayso.cli.output import json_option, show, warn


@click.group("mcp", invoke_without_command=True)
@click.option("--transport", type=click.Choice(["stdio", "http"]), default="stdio", show_default=True)
@click.option("--host", default="127.0.0.1", show_default=True, help="For http: the address to listen on.")
@click.option("--port", type=click.IntRange(0, 65535), default=8765, show_default=True, help="For http. 0: any.")
@click.pass_context
def command(context: click.Context, transport: str, host: str, port: int) -> None:
    """Serve the guarded tools to coding agents, over MCP."""
    if context.invoked_subcommand:
        return None
    from sayso.core import folders, garbage
    from sayso.desktop import hatch

    if transport == "stdio" and (door := folders.home() / hatch.NAME).is_socket():
        return hatch.pass_through(door)

    with garbage.starting_tools():
        from sayso.app.guard import open_guard

        guard = open_guard()  # A bad config fails before the slow import.

        from sayso.mcp.serving import serve_http, serve_stdio

    return serve_http(guard, host, port, warn) if transport == "http" else serve_stdio(guard)


@command.command()
@click.argument("names", metavar="[AGENT]...", nargs=-1)
@click.option("--remove", is_flag=True, help="Take Sayso out instead.")
@json_option
def register(names: tuple[str, ...], remove: bool, as_json: bool) -> None:
    """Add Sayso to claude, opencode, codex or pi; by default, to all that are installed."""
    from sayso.app.registration import chosen
    from sayso.core.errors import SaysoError

    failed = False
    for agent in chosen(names):
        try:
            path, changed = agent.unregister() if remove else agent.register()
        except (SaysoError, OSError) as error:
            failed = True
            show(as_json, {"agent": agent.name, "ok": False, "error": str(error)}, f"{agent.name}: {error}")
            continue
        texts = ("Sayso was not in", "removed Sayso from") if remove else ("Sayso was already in", "added Sayso to")
        record = {"agent": agent.name, "ok": True, "file": path, "changed": changed}
        show(as_json, record, f"{agent.name}: {texts[changed]} {path}")
    raise SystemExit(failed)


@command.command()
def token() -> None:
    """Print the bearer token for --transport http."""
    from sayso.mcp.token import bearer_token

    click.echo(bearer_token())
