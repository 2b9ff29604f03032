"""Running an agent or a check where it can change only the copy."""

import os
import shutil
import tempfile
import time
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import IO

from sayso.core.errors import Denied, SaysoError
from sayso.engines.coding_agents import Agent, Folder
from sayso.guard import Context, sandbox
from sayso.guard.children import Finished, TimedOut, plain_environment, run_child
from sayso.guard.globs import inside
from sayso.guard.sandbox import TRUSTED_PATH, Sandbox, StandIn
from sayso.tools import _scratch
from sayso.tools._budget import Budget
from sayso.tools._coding.dependencies import program_folders
from sayso.tools._coding.full_disk import require_room
from sayso.tools._coding.headless import HEADLESS, OWN_COMMAND, Report
from sayso.tools._coding.home import scratch_home
from sayso.tools._commands import filled_in, named_files
from sayso.tools._installed import installed

TAIL_LINES, TAIL_WIDTH = 100, 400
LEAST_USD = 0.0001


@dataclass(frozen=True)
class Checked:
    passed: bool
    summary: str
    output: str  # Its end.


class Tail:
    def __init__(self) -> None:
        self._lines: deque[str] = deque(maxlen=TAIL_LINES)

    def add(self, line: str) -> None:
        self._lines.append(line[:TAIL_WIDTH])

    def __str__(self) -> str:
        return "\n".join(self._lines.copy())


@dataclass(frozen=True)
class Workplace:
    folder: str  # As the program sees it.
    stand_ins: Sequence[StandIn]
    dependencies: Sequence[str]  # As the program sees them.
    context: Context

    def ask(self, agent: Agent, request: str, budget: Budget) -> str:
        """What the agent says when it is done. Raises unless it reports that all went well."""
        own, report, tail = agent.settings.command, Report(), Tail()
        how, allowed_usd = OWN_COMMAND if own else HEADLESS[agent.name], budget.left_usd
        if allowed_usd < LEAST_USD:
            raise Denied(f"The budget has nothing left for {agent.title}. See coding.budget_usd.")

        def read(line: str) -> None:
            tail.add(line)
            if not own or "total_cost_usd" in line:
                how.take(line, report)

        def watch_cost() -> None:
            if not report.ended and (report.usd or 0) + report.dearest_step_usd > allowed_usd:
                raise Denied(f"{agent.title} was stopped, as its next step could pass the ${allowed_usd:.2f} budget.")

        command = [agent.program, *(own[1:] if own else how.words(sandbox.bubblewrap() is not None, allowed_usd))]
        with budget.spending(agent.title, allowed_usd if how.reports_cost else 0) as bill:
            try:
                finished = self._run_agent(agent, command, request, read, watch_cost)
            finally:
                bill.usd = None if report.garbled else report.usd
        if finished.status or report.error:
            ending = f"It ended with status {finished.status}."
            raise agent.failure(report.error or finished.stderr.strip() or str(tail).strip() or ending)
        if report.garbled or not (report.ended or own):
            raise SaysoError(f"The report of {agent.title} could not be read, so its work is not trusted.")
        return report.said if report.ended else str(tail)

    def check(self, command: str) -> Checked:
        """With no keys, and in the sandbox no network."""
        shell = shutil.which("sh", path=TRUSTED_PATH)
        if shell is None:
            raise SaysoError(f"verify_command needs sh, which is in no system folder ({TRUSTED_PATH}).")
        tail, limit_s = Tail(), self.context.settings.coding.verify_timeout_s
        words = [shell, "-c", f"exec 2>&1\n{command}"]
        try:
            with self._sandbox([], ()) as box:
                status = self._run("Running the check", words, box, self._environment(), limit_s, tail.add).status
        except TimedOut:
            return Checked(False, f"The check `{command}` was ended after {limit_s:g} seconds.", str(tail))
        ending = f"failed with status {status}" if status else "passed"
        return Checked(status == 0, f"The check `{command}` {ending}.", str(tail))

    def _run_agent(
        self,
        agent: Agent,
        command: Sequence[str],
        request: str,
        read: Callable[[str], None],
        watch: Callable[[], None],
    ) -> Finished:
        folders, limit_s = agent.known.folders if agent.known else (), self.context.settings.coding.timeout_s
        words, variables = filled_in(command, goal=request)
        environment = {**self._environment(), **agent.variables(), **variables}
        if sandbox.bubblewrap():  # Its files are in their usual places there.
            for folder in folders:
                environment.pop(folder.variable, None)
        with self._sandbox(named_files(command), folders) as box, tempfile.TemporaryFile() as stdin:
            stdin.write(b"" if any("{goal}" in word for word in command) else request.encode(errors="replace"))
            stdin.seek(0)
            doing, online = f"{agent.title} is working", replace(box, network=True)
            try:
                return self._run(doing, words, online, environment, limit_s, read, stdin, watch)
            except TimedOut:
                raise SaysoError(f"{agent.title} timed out after {limit_s:g} seconds (coding.timeout_s).") from None

    def _run(
        self,
        doing: str,
        words: Sequence[str],
        box: Sandbox,
        environment: Mapping[str, str],
        limit_s: float,
        on_line: Callable[[str], None],
        stdin: IO[bytes] | None = None,
        watch: Callable[[], None] = lambda: None,
    ) -> Finished:
        started, copies = time.monotonic(), _scratch.area()

        def tick() -> None:
            watch()
            require_room(copies)
            self.context.progress(time.monotonic() - started, None, doing)

        finished = run_child(
            words,
            self.context,
            folder=self.folder,
            environment=environment,
            sandbox=box,
            tether=True,
            timeout_s=limit_s,
            on_line=on_line,
            stdin=stdin,
            watch=tick,
        )
        require_room(copies)
        return finished

    def _environment(self) -> dict[str, str]:
        path = os.pathsep.join([*program_folders(self.dependencies), *os.get_exec_path()])
        return plain_environment() | {"PATH": path, "PWD": self.folder}

    @contextmanager
    def _sandbox(self, programs: Sequence[str], folders: Sequence[Folder]) -> Iterator[Sandbox]:
        with scratch_home(folders if sandbox.bubblewrap() else ()) as home:
            pythons = [f"{folder}/bin/python" for folder in self.dependencies if os.path.isdir(f"{folder}/bin")]
            yield Sandbox(
                read=self._outside([os.path.realpath(path) for path in self.context.settings.coding.readable]),
                unsearched=self._outside(installed([*programs, *pythons], self.context.policy)),
                stand_ins=[StandIn(home, os.path.expanduser("~"), writable=True), *self.stand_ins],
            )

    def _outside(self, paths: Sequence[str]) -> list[str]:
        """Showing a part of the user's repository would cover that part of the copy."""
        covered = [each.target for each in self.stand_ins]
        shown = (path for path in paths if os.path.exists(path) and not self.context.policy.secrets.match(path))
        return [path for path in shown if not any(inside(path, top) for top in covered)]
