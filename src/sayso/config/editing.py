"""Changing one setting in the config file, and leaving the rest as the user wrote it."""

import shutil
import tempfile
from pathlib import Path
from typing import Any

import tomlkit
from pydantic import ValidationError
from tomlkit.items import Array

from sayso.config.loading import from_file, place_of
from sayso.config.settings import Settings
from sayso.core import folders
from sayso.core.errors import BadUsage


def set_key(key: str, value: Any) -> None:
    """Set a dotted key, such as `model.name`. The file is untouched unless the result is valid."""
    path = folders.config_file().resolve()  # A link into the user's dotfiles stays a link.
    from_file()  # Explains a file that cannot be read.
    before = path.read_text(encoding="utf-8-sig") if path.exists() else ""
    document = tomlkit.parse(before)
    _put(document, key, value)
    try:
        Settings.model_validate(document.unwrap())
    except ValidationError as error:
        problem = error.errors()[0]
        raise BadUsage(f"{path} was not changed. {'.'.join(map(str, problem['loc']))}: {problem['msg']}") from None
    folders.made_home()
    replace_file(path, document.as_string())


def _put(document: Any, key: str, value: Any) -> None:
    table, name = place_of(document, key)
    old = table.get(name)
    if isinstance(old, Array) and isinstance(value, list) and value[: len(old)] == old:
        old.extend(value[len(old) :])  # Keeps the comments between its items.
    else:
        table[name] = value
        if isinstance(table[name], Array):
            table[name].multiline(len(value) > 4)


def replace_file(path: Path, text: str) -> None:
    """Through a draft, so that a crash or a full disk leaves the old file whole."""
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        draft = Path(folder, path.name)
        draft.touch(0o600)
        crlf = path.exists() and b"\r\n" in path.read_bytes()
        draft.write_text(text, encoding="utf-8", newline="\r\n" if crlf else "\n")
        if path.exists():
            shutil.copymode(path, draft)
        draft.replace(path)
