"""The `sayso` command: finds subcommands, and turns failures into a message and an exit status."""

import importlib
import pkgutil
from typing import Any

import click

from sayso.cli import commands
from sayso.cli.output import failed
from sayso.core.errors import SaysoError


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [module.name for module in pkgutil.iter_modules(commands.__path__)]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        command: click.Command = importlib.import_module(f"{commands.__name__}.{cmd_name}").command
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # The reader has seen enough, and click leaves quietly.
        except (SaysoError, OSError, click.ClickException) as error:
            ctx.exit(failed(_cause(error)))
        except Exception as error:
            if isinstance(error.__cause__, KeyboardInterrupt):  # ONNX Runtime makes an ImportError of it.
                raise click.Abort from None
            raise


def _cause(error: SaysoError | OSError | click.ClickException) -> SaysoError | OSError | click.ClickException:
    """Whatever asks for the working folder fails like this once it is gone, and Piper asks as it is imported."""
    if isinstance(error, FileNotFoundError) and error.filename is None:
        from sayso.guard.policy import working_folder

        if working_folder() is None:
            return SaysoError("The folder that Sayso was started in has been deleted. Start it in another.")
    return error


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(package_name="sayso")
def sayso() -> None:
    """A voice agent for your own computer. Start with `sayso talk`."""


def main() -> None:
    sayso(prog_name="sayso")
