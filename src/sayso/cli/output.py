"""Printing for people, or for programs with `--json`."""

import json
import sys
from collections.abc import Mapping
from contextlib import suppress
from itertools import takewhile

import click

from sayso.core.errors import SaysoError
from sayso.core.locales import language_tag
from sayso.core.printing import printable

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON Lines and nothing else.")


def _language_tag(_context: click.Context, _option: click.Parameter, written: str | None) -> str | None:
    try:
        return language_tag(written) if written else None
    except ValueError as error:
        raise click.BadParameter(f"{error}.") from None


language_option = click.option("--language", callback=_language_tag, help="A code such as en, zh-TW or ru, or auto.")


def show(as_json: bool, record: Mapping[str, object], text: str) -> None:
    click.echo(json.dumps(record, default=str) if as_json else printable(text))


def warn(text: str) -> None:
    erase_progress()
    click.echo(printable(text), err=True)


def show_progress(text: str) -> None:
    """On a terminal only, and until the next line replaces it."""
    if sys.stderr and sys.stderr.isatty():
        click.echo(f"\r\x1b[K{printable(text)}", err=True, nl=False)


def erase_progress() -> None:
    show_progress("")


def failed(error: SaysoError | OSError | click.ClickException) -> int:
    """Says why a command ends, and gives its exit status."""
    if isinstance(error, click.ClickException):
        message, status = error.format_message(), error.exit_code
        error.show()
    else:
        message, status = str(error), error.exit_status if isinstance(error, SaysoError) else 1
        warn(f"sayso: {message}")
    # From the arguments themselves, which may not have been parsed.
    if "--json" in takewhile(lambda word: word != "--", sys.argv):
        with suppress(OSError):
            show(True, {"event": "error", "ok": False, "error": message, "status": status}, "")
    return status
