"""The home folder that an agent gets in the sandbox: its login and settings, and nothing else of the user's."""

import json
import os
import re
import tomllib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import tomlkit

from sayso.config.editing import replace_file
from sayso.engines.coding_agents import Folder
from sayso.guard import disk
from sayso.tools import _scratch

MAX_LOGIN = 2**20
# These hold other services' tokens and the user's history, or start programs that the sandbox does not show.
_NOT_NEEDED = ("mcpServers", "mcp_servers", "mcp", "projects", "hooks", "notify")
_RENEWABLE = re.compile("token|access|refresh|expire", re.IGNORECASE)


@contextmanager
def scratch_home(folders: Sequence[Folder]) -> Iterator[str]:
    with _scratch.temporary() as home:
        logins = {}
        for folder in folders:
            for name in (*folder.logins, *folder.settings):
                users = Path(os.environ.get(folder.variable) or Path.home() / folder.usual, name)
                if users.is_file():
                    (lent := Path(home, folder.usual, name)).parent.mkdir(parents=True, exist_ok=True)
                    lent.write_bytes(data := users.read_bytes())
                    if name in folder.logins:
                        logins[users.resolve()] = lent, data
                    else:
                        _trim(lent)
        try:
            yield home
        finally:
            for users, (lent, data) in logins.items():
                with suppress(OSError, ValueError, RecursionError):
                    _hand_back(users, lent, data)


def _trim(settings: Path) -> None:
    with suppress(ValueError):  # Prose stays whole.
        text, is_toml = settings.read_text(encoding="utf-8-sig"), settings.suffix == ".toml"
        if isinstance(values := tomllib.loads(text) if is_toml else json.loads(_strict(text)), dict):
            needed = {key: value for key, value in values.items() if key not in _NOT_NEEDED}
            settings.write_text(tomlkit.dumps(needed) if is_toml else json.dumps(needed), encoding="utf-8")


def _strict(text: str) -> str:
    """JSON without the comments and trailing commas that opencode allows."""
    for extra in (r"//.*|(?s:/\*.*?\*/)", r",(?=\s*[]}])"):
        text = re.sub(rf'("(?:\\.|[^"\\])*")|{extra}', lambda found: found[1] or "", text)
    return text


def _hand_back(users: Path, lent: Path, before: bytes) -> None:
    """Renewing a token ends the old one, so the user would be logged out if the new one stayed in the sandbox."""
    with disk.open_to_read(str(lent)) as file:
        renewed = _renewed(old := json.loads(before), json.loads(file.read(MAX_LOGIN)))
    if renewed != old and users.read_bytes() == before:
        replace_file(users, json.dumps(renewed, indent=2))


def _renewed(old: Any, new: Any, key: str = "") -> Any:
    """Only tokens and their dates are taken: other entries of such a file can name a command or a server."""
    if isinstance(old, dict) and isinstance(new, dict):
        return {key: _renewed(value, new.get(key), key) for key, value in old.items()}
    plain = type(new) is type(old) and re.fullmatch(r"[\w.:+/=~-]+", str(new))
    return new if plain and _RENEWABLE.search(key) else old
