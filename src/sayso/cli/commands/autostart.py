import click

from sayso.cli.output import json_option, show


@click.command()
@click.argument("action", type=click.Choice(["on", "off", "status"], case_sensitive=False), default="status")
@click.option("--listen", type=click.Choice(["ptt", "vad", "wake"]), help="With `on`: as for `sayso talk`.")
@json_option
def command(action: str, listen: str | None, as_json: bool) -> None:
    """Run `sayso talk` whenever you log in."""
    from sayso.desktop.autostart import login_item

    if listen and action != "on":
        raise click.UsageError("--listen goes with `sayso autostart on`.")
    item = login_item()
    if action == "on":
        item.add(["talk", *(["--listen", listen] if listen else [])])
    elif action == "off":
        item.remove()
    on = item.exists()
    text = f"Sayso starts at login ({item.place})." if on else "Sayso does not start at login."
    show(as_json, {"autostart": on, "place": str(item.place)}, text)
