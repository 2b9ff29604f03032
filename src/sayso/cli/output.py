"""Printing for people, or for programs with `--json`."""

import json
import re
from collections.abc import Mapping

import click

from sayso.core.locales import language_tag

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON Lines and nothing else.")


def _language_tag(_context: click.Context, _option: click.Parameter, written: str | None) -> str | None:
    try:
        return language_tag(written) if written else None
    except ValueError as error:
        raise click.BadParameter(f"{error}.") from None


language_option = click.option("--language", callback=_language_tag, help="A code such as en, zh-TW or ru, or auto.")

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


def printable(text: str) -> str:
    """Text from files and models must not steer the terminal."""
    return _CONTROL.sub("\ufffd", text)


def show(as_json: bool, record: Mapping[str, object], text: str) -> None:
    click.echo(json.dumps(record, default=str) if as_json else printable(text))


def warn(text: str) -> None:
    click.echo(printable(text), err=True)
