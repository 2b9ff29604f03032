"""Other programs: those that Sayso starts, and the coding agents that start Sayso."""

import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

from sayso.app import registration
from sayso.app.doctor.findings import Finding
from sayso.config import Settings
from sayso.core.errors import SaysoError
from sayso.guard.sandbox import TRUSTED_PATH

# Each program, and what needs it.
OPTIONAL = {"ffmpeg": "transcode_media and webcam", "git": "delegating to coding agents"}
if sys.platform == "linux":
    OPTIONAL["xdg-open"] = "opening documents"


def programs(settings: Settings) -> Iterator[Finding]:
    for program, use in OPTIONAL.items():
        if shutil.which(program):
            yield Finding("programs", "ok", f"{program} is installed.")
        else:
            yield Finding("programs", "warn", f"{program} is not installed.", f"Install it, for {use}.")
    for program in settings.guard.programs:
        if not shutil.which(program, path=TRUSTED_PATH):
            detail = f"{program} is in no system folder ({TRUSTED_PATH})."
            yield Finding("programs", "fail", detail, "Install it, or take it out of guard.programs.")
    commands = {f"servers.{name}.command": server.command for name, server in settings.servers.items()}
    commands |= {f"coding.agents.{name}.command": agent.command for name, agent in settings.coding.agents.items()}
    commands["inspection.binary"] = [settings.inspection.binary] if settings.inspection.enabled else []
    for key, command in commands.items():
        if command and not shutil.which(Path(command[0]).expanduser()):
            yield Finding("programs", "fail", f"{command[0]} is not installed.", f"Install it, or correct {key}.")


def mcp(_: Settings) -> Iterator[Finding]:
    installed = [agent for agent in registration.agents() if agent.installed]
    if not installed:
        yield Finding("mcp", "ok", "No coding agent is installed, so there is nothing to register with.")
    for agent in installed:
        fix = f"Run `sayso mcp register {agent.name}`."
        try:
            program = agent.program()
        except (SaysoError, OSError) as error:
            yield Finding("mcp", "warn", str(error), "Then run `sayso doctor` again.")
            continue
        if program is None:
            yield Finding("mcp", "warn", f"{agent.name} does not start Sayso.", fix)
        elif not shutil.which(program):
            yield Finding("mcp", "fail", f"{agent.name} starts Sayso as {program}, which is gone.", fix)
        else:
            yield Finding("mcp", "ok", f"Registered with {agent.name}.")
