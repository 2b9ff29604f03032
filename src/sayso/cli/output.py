"""Printing for people, or for programs with `--json`."""

import json
import re
from collections.abc import Mapping

import click

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON Lines and nothing else.")

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


def printable(text: str) -> str:
    """Text from files and models must not steer the terminal."""
    return _CONTROL.sub("\ufffd", text)


def show(as_json: bool, record: Mapping[str, object], text: str) -> None:
    click.echo(json.dumps(record, default=str) if as_json else printable(text))


def warn(text: str) -> None:
    click.echo(printable(text), err=True)
