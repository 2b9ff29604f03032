"""Starting Sayso at login: an XDG autostart entry, a launch agent, or a value under the registry's Run key."""

import importlib
import os
import plistlib
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sayso.core import folders
from sayso.core.errors import SaysoError
from sayso.desktop import system
from sayso.desktop.linux.launcher import APP_ID, desktop_entry

RUN_KEY = r"Software\Microsoft\Windows\CurrentVersion\Run"
MAX_RUN_COMMAND = 260
# -P keeps files in the login folder from being imported in place of libraries.
AS_MODULE = ("-P", "-m", "sayso")


def login_item() -> "LoginFile | RunValue":
    match system.SYSTEM:
        case "windows":
            return RunValue(importlib.import_module("winreg"))
        case "macos":
            return LoginFile(Path.home() / "Library" / "LaunchAgents" / f"{APP_ID}.plist")
        case _:
            config = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")
            return LoginFile(config / "autostart" / f"{APP_ID}.desktop")


def _chosen_home() -> str | None:
    """A shell's variables are not set at login, so the item carries this one."""
    return str(folders.home()) if os.environ.get("SAYSO_HOME") else None


@dataclass(frozen=True)
class LoginFile:
    place: Path

    def add(self, words: Sequence[str]) -> None:
        command = [sys.executable, *AS_MODULE, *words]
        if home := _chosen_home():
            command = ["/usr/bin/env", f"SAYSO_HOME={home}", *command]
        self.place.parent.mkdir(parents=True, exist_ok=True)
        if self.place.suffix == ".plist":
            # Without "Interactive", launchd throttles the processor time that a reply needs.
            agent = {"Label": APP_ID, "ProgramArguments": command, "RunAtLoad": True, "ProcessType": "Interactive"}
            self.place.write_bytes(plistlib.dumps(agent))
        else:
            self.place.write_text(desktop_entry(command), encoding="utf-8")

    def remove(self) -> None:
        self.place.unlink(missing_ok=True)

    def exists(self) -> bool:
        return self.place.exists()


@dataclass(frozen=True)
class RunValue:
    winreg: Any
    place: str = rf"HKEY_CURRENT_USER\{RUN_KEY}"

    def add(self, words: Sequence[str]) -> None:
        start: Sequence[str] = AS_MODULE
        if home := _chosen_home():  # The Run key has no way to set a variable.
            start = ("-P", "-c", f"import os;os.environ['SAYSO_HOME']={home!r};import sayso.cli.main as m;m.main()")
        windowless = Path(sys.executable).with_name("pythonw.exe")
        command = subprocess.list2cmdline([windowless, *start, *words])
        if len(command) > MAX_RUN_COMMAND:
            raise SaysoError(f"Windows runs at most {MAX_RUN_COMMAND} characters at login. Use a shorter SAYSO_HOME.")
        with self._key() as key:
            self.winreg.SetValueEx(key, "Sayso", 0, self.winreg.REG_SZ, command)

    def remove(self) -> None:
        if self.exists():
            with self._key() as key:
                self.winreg.DeleteValue(key, "Sayso")

    def exists(self) -> bool:
        try:
            with self._key() as key:
                self.winreg.QueryValueEx(key, "Sayso")
        except FileNotFoundError:
            return False
        return True

    def _key(self) -> Any:
        return self.winreg.CreateKey(self.winreg.HKEY_CURRENT_USER, RUN_KEY)
