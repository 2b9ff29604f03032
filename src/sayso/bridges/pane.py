"""A tmux pane: what it shows, who runs in it, and pasting into it."""

import asyncio
import os
import re
from collections.abc import Collection
from contextlib import suppress
from pathlib import PurePath

import psutil

from sayso.bridges.screen import Screen
from sayso.core.errors import BadUsage, SaysoError
from sayso.engines.coding_agents import locate

_INTERPRETER = re.compile(r"node|bun|deno|[Pp]ython[\d.]*|ruby|perl|\w{0,2}sh")


class Pane:
    def __init__(self, pane_id: str, terminal: str, agents: Collection[str]) -> None:
        self.id, self._terminal, self._agents = pane_id, terminal, agents
        self._agent: tuple[str, psutil.Process] | None = None

    async def look(self) -> Screen:
        facts = "#{cursor_x} #{cursor_y} #{pane_current_command}"
        shown = await _run("tmux", "-u", "capture-pane", "-pt", self.id, ";", "display-message", "-pt", self.id, facts)
        *lines, last = shown.removesuffix("\n").split("\n")
        column, row, program = last.split(" ", 2)
        return Screen(program, int(column), int(row), tuple(lines))

    async def runs_agent(self, screen: Screen) -> bool:
        """Only a program known to be an agent counts. Too many others, from ssh to psql, run what is typed."""
        with suppress(psutil.Error):
            if self._agent and self._agent[0] == screen.program and _is_awake(self._agent[1]):
                return True
        self._agent = None
        with suppress(SaysoError, psutil.Error):
            for line in (await _run("ps", "-ww", "-o", "pid=,stat=,args=", "-t", self._terminal)).splitlines():
                pid, state, *words = line.split()
                if "+" in state and _name(words) in self._agents:  # "+": in the foreground
                    self._agent = screen.program, psutil.Process(int(pid))
        return self._agent is not None

    async def paste(self, text: str, seen: Screen, as_keys: bool = False) -> bool:
        """Does nothing unless the program and the cursor are still as `seen`, which tmux checks in the same step.

        Keys go by this way too, since `send-keys` would copy them to every synchronised pane.
        """
        buffer = f"sayso-{os.getpid()}"
        program = re.sub("[#,}]", r"#\g<0>", seen.program)
        unchanged = f"#{{==:#{{cursor_x}} #{{cursor_y}} #{{pane_current_command}},{seen.column} {seen.row} {program}}}"
        paste = f"paste-buffer -d {'' if as_keys else '-p'} -b {buffer} -t {self.id} ; display-message -p pasted"
        words = "load-buffer", "-b", buffer, "-", ";", "if-shell", "-Ft", self.id, unchanged, paste
        return "pasted" in await _run("tmux", *words, f"delete-buffer -b {buffer}", feed=text)


async def find_pane(target: str, agents: Collection[str]) -> Pane:
    """The pane is pinned by its id, so that rearranging windows cannot send the words elsewhere."""
    if not target:
        raise BadUsage("Name the pane, as in --agent tmux:%3. `tmux list-panes -a` lists them.")
    try:
        # By itself, display-message would fall back on the current pane.
        words = "capture-pane", "-pt", target, ";", "display-message", "-pt", target, "#{pane_id} #{pane_tty}"
        pane_id, terminal = (await _run("tmux", *words)).splitlines()[-1].split()
    except SaysoError as error:
        raise SaysoError(f"Cannot reach the tmux pane {target}. {error}\n`tmux list-panes -a` lists them.") from None
    return Pane(pane_id, terminal, agents)


def _name(words: list[str]) -> str:
    """The program, or the script that an interpreter is running."""
    names = (PurePath(word) for word in words[:2])
    return next((name.stem for name in names if not _INTERPRETER.fullmatch(name.name)), "")


def _is_awake(process: psutil.Process) -> bool:
    return process.is_running() and process.status() not in (psutil.STATUS_STOPPED, psutil.STATUS_ZOMBIE)


async def _run(name: str, *words: str, feed: str = "") -> str:
    if not (program := locate(name)):
        raise SaysoError(f"{name} is not installed.")
    pipe = asyncio.subprocess.PIPE
    process = await asyncio.create_subprocess_exec(program, *words, stdin=pipe, stdout=pipe, stderr=pipe)
    output, errors = await process.communicate(feed.encode(errors="replace"))
    if process.returncode:
        raise SaysoError(f"{name} says: {errors.decode(errors='replace').strip()}")
    return output.decode(errors="replace")
