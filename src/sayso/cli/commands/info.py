import click

from sayso.cli.output import json_option, show


@click.command("info")
@click.argument("start", metavar="[KEY]", default="")
@json_option
def command(start: str, as_json: bool) -> None:
    """Show the settings, and where each came from.

    With KEY, only those that start with it. Anything that could be a secret is shown as ***.
    """
    from sayso import config
    from sayso.config.reference import as_toml
    from sayso.config.showing import shown
    from sayso.core import folders

    settings = [setting for setting in shown(config.load()) if setting.key.startswith(start)]
    if not settings:
        raise click.BadParameter(f"no setting starts with {start!r}", param_hint="KEY")
    if not (as_json or start):
        file = folders.config_file()
        note = "" if file.exists() else " (not there: `sayso init` writes it)"
        show(False, {}, f"Config:   {file}{note}\nDatabase: {folders.database_file()}\n")
    for setting in settings:
        value = "is unset" if setting.value is None else f"= {as_toml(setting.value)}"
        show(as_json, vars(setting), f"{f'{setting.key} {value}':<64}  # {setting.source}")
