"""Sayso's entry among the MCP servers in each coding agent's own settings."""

import json
import os
import shlex
import shutil
import sys
import tomllib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import tomlkit

from sayso.config.editing import replace_file
from sayso.core import folders
from sayso.core.errors import BadUsage, SaysoError
from sayso.desktop.autostart import AS_MODULE

NAME = "sayso"
LONGEST_CALL_S = 3600
# Codex passes on only a few variables. These lead to the sound server, the screen and Sayso's folders.
_DESKTOP_VARIABLES = (
    *("XDG_RUNTIME_DIR", "XDG_DATA_HOME", "XDG_CACHE_HOME", "DBUS_SESSION_BUS_ADDRESS"),
    *("DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY"),
)


@dataclass(frozen=True)
class Agent:
    name: str
    files: Sequence[Path]  # The agent merges them. The first that can be rewritten with no loss is used.
    table: str
    extras: dict[str, Any]  # For a new entry; after that they are the user's to change.
    variables_key: str = "env"
    command_is_list: bool = False

    @property
    def installed(self) -> bool:
        has_folder = self.files[0].parent != Path.home() and self.files[0].parent.is_dir()
        return bool(shutil.which(self.name)) or has_folder or self.files[0].exists()

    def program(self) -> str | None:
        """What the agent starts as Sayso, if it is registered."""
        command = self._servers(self._open()[1]).get(NAME, {}).get("command")
        return str(command[0] if isinstance(command, list) else command) if command else None

    def register(self) -> tuple[Path, bool]:
        """The file, and whether it had to change."""
        return self._edit(self._add)

    def unregister(self) -> tuple[Path, bool]:
        return self._edit(lambda servers: servers.pop(NAME, None))

    def _add(self, servers: dict[str, Any]) -> None:
        entry, arguments = dict(servers.get(NAME, self.extras)), [*AS_MODULE, "mcp"]
        if self.command_is_list:
            entry["command"] = [sys.executable, *arguments]
        else:
            entry |= {"command": sys.executable, "args": arguments}
        if "url" in entry:
            raise SaysoError(f"Its {NAME} entry names a server by its address, so it was left as it is.")
        if os.environ.get("SAYSO_HOME"):
            entry[self.variables_key] = {**entry.get(self.variables_key, {}), "SAYSO_HOME": str(folders.home())}
        if NAME in servers:
            servers[NAME].update({key: value for key, value in entry.items() if servers[NAME].get(key) != value})
        else:
            servers[NAME] = entry

    def _edit(self, change: Callable[[dict[str, Any]], object]) -> tuple[Path, bool]:
        path, document = self._open()
        servers = self._servers(document)
        before = repr(servers)
        change(servers)
        if changed := repr(servers) != before:
            text = _text_of(document)
            # After dotted keys, tomlkit may put a new table where it takes in the lines that follow.
            if path.suffix == ".toml" and not _reads_back(text, document):
                raise self._left_alone(path, "its layout would not survive")
            path.parent.mkdir(parents=True, exist_ok=True)
            replace_file(path.resolve(), text)
        return path, changed

    def _open(self) -> tuple[Path, Any]:
        problems = []
        for path in self.files:
            try:
                text = path.read_text(encoding="utf-8-sig") if path.exists() else ""
                document = tomlkit.parse(text) if path.suffix == ".toml" else json.loads(text.strip() or "{}")
                if not isinstance(self._servers(document).get(NAME, {}), dict):
                    raise ValueError(f"{self.table}.{NAME} is not a table")
            except (ValueError, tomlkit.exceptions.TOMLKitError) as error:
                problems.append(self._left_alone(path, str(error)))
            else:
                return path, document
        raise problems[0]

    def _left_alone(self, path: Path, reason: str) -> SaysoError:
        command = shlex.join([self.name, "mcp", "add", NAME, "--", sys.executable, *AS_MODULE, "mcp"])
        return SaysoError(f"{path} cannot be rewritten safely: {reason}. Mend it, or run `{command}`.")

    def _servers(self, document: Any) -> dict[str, Any]:
        if not isinstance(document, dict) or not isinstance(document.setdefault(self.table, {}), dict):
            raise ValueError(f"{self.table} is not a table")
        servers: dict[str, Any] = document[self.table]
        # From version 2, opencode keeps them one level down.
        nested = self.name == "opencode" and isinstance(inner := servers.get("servers"), dict) and "type" not in inner
        return servers["servers"] if nested else servers


def agents() -> list[Agent]:
    claude, codex = _folder("CLAUDE_CONFIG_DIR", "~"), _folder("CODEX_HOME", "~/.codex")
    opencode, pi = _folder("XDG_CONFIG_HOME", "~/.config") / "opencode", _folder("PI_CODING_AGENT_DIR", "~/.pi/agent")
    opencode_files = [opencode / name for name in ("opencode.json", "opencode.jsonc", "config.json")]
    codex_extras = {"tool_timeout_sec": LONGEST_CALL_S, "env_vars": list(_DESKTOP_VARIABLES)}
    opencode_extras = {"type": "local", "timeout": LONGEST_CALL_S * 1000}
    return [
        Agent("claude", [claude / ".claude.json"], "mcpServers", {"type": "stdio"}),
        Agent("opencode", opencode_files, "mcp", opencode_extras, "environment", command_is_list=True),
        Agent("codex", [codex / "config.toml"], "mcp_servers", codex_extras),
        Agent("pi", [pi / "mcp.json"], "mcpServers", {"exposure": "direct"}),
    ]


def chosen(names: Sequence[str]) -> list[Agent]:
    """Those named, or else all that are installed."""
    known = {agent.name: agent for agent in agents()}
    if unknown := [name for name in names if name.lower() not in known]:
        raise BadUsage(f"There is no agent called {unknown[0]}. The agents are {', '.join(known)}.")
    found = [known[name.lower()] for name in names] or [agent for agent in known.values() if agent.installed]
    if not found:
        raise SaysoError(f"None of {', '.join(known)} is installed. Name one to register with it anyway.")
    return found


def _folder(variable: str, usual: str) -> Path:
    return Path(os.environ.get(variable) or usual).expanduser()


def _text_of(document: Any) -> str:
    if isinstance(document, tomlkit.TOMLDocument):
        return document.as_string()
    # JavaScript writes half of a surrogate pair as an escape, and it must stay one.
    return json.dumps(document, indent=2, ensure_ascii=False).encode(errors="backslashreplace").decode() + "\n"


def _reads_back(text: str, document: tomlkit.TOMLDocument) -> bool:
    try:
        return _filled(tomllib.loads(text)) == _filled(document.unwrap())
    except tomllib.TOMLDecodeError:
        return False


def _filled(table: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in table.items() if value != {}}
