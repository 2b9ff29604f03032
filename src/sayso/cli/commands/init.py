import click

from sayso.cli.output import json_option, show


@click.command("init")
@click.option("--doctor", is_flag=True, help="Then check the set-up.")
@json_option
@click.pass_context
def command(context: click.Context, doctor: bool, as_json: bool) -> None:
    """Write a commented config file, unless there is one."""
    import os

    from sayso.cli.commands.doctor import command as check
    from sayso.config.editing import replace_file
    from sayso.config.reference import commented_config
    from sayso.core import folders

    path = folders.config_file()
    if created := not os.path.lexists(path):
        folders.made_home()
        replace_file(path, commented_config())
    text = f"Wrote {path}. Next, try `sayso talk`." if created else f"{path} is there already, and was left as it is."
    show(as_json, {"config": path, "created": created}, text)
    if doctor:
        context.invoke(check, as_json=as_json)
