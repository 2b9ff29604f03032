"""The `sayso` command: finds subcommands, and turns failures into a message and an exit status."""

import importlib
import pkgutil
import sys

import click

from sayso.cli import commands
from sayso.core.errors import SaysoError


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [module.name for module in pkgutil.iter_modules(commands.__path__)]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        command: click.Command = importlib.import_module(f"{commands.__name__}.{cmd_name}").command
        return command


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(package_name="sayso")
def sayso() -> None:
    """A voice agent for your own computer. Start with `sayso talk`."""


def main() -> None:
    try:
        sayso(prog_name="sayso")
    except (SaysoError, OSError) as error:
        click.echo(f"sayso: {error}", err=True)
        sys.exit(error.exit_status if isinstance(error, SaysoError) else 1)
