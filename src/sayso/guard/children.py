"""Running a program so that the KILL file, cancellation or a time limit ends it and all that it started."""

import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import IO

from sayso.core.errors import SaysoError
from sayso.core.tether import descendants, kill_all, tethered
from sayso.guard import sandbox as sandboxing
from sayso.guard.context import Context
from sayso.guard.sandbox import Sandbox
from sayso.guard.stopping import POLL_S

MAX_OUTPUT = 64 * 1024
MAX_LINE = 8 * 1024 * 1024
_HARMLESS_VARIABLES = (
    *("PATH", "HOME", "USER", "LANG", "LC_ALL", "LC_CTYPE", "TZ"),
    *("SYSTEMROOT", "USERPROFILE", "TEMP", "APPDATA", "LOCALAPPDATA", "PROGRAMFILES", "PATHEXT", "COMSPEC"),
)


class TimedOut(SaysoError):
    pass


@dataclass(frozen=True)
class Finished:
    status: int
    stdout: str
    stderr: str
    truncated: bool


def plain_environment() -> dict[str, str]:
    """What programs need, and no keys."""
    return {name: os.environ[name] for name in _HARMLESS_VARIABLES if name in os.environ}


def run_child(
    command: Sequence[str],
    context: Context,
    *,
    folder: str | None = None,
    environment: Mapping[str, str] | None = None,
    sandbox: Sandbox | None = None,
    tether: bool = False,
    timeout_s: float | None = None,
    on_line: Callable[[str], None] | None = None,
    max_output: int = MAX_OUTPUT,
    stdin: IO[bytes] | None = None,
    stdout: IO[bytes] | None = None,
    watch: Callable[[], None] = lambda: None,
) -> Finished:
    """Keeps the first `max_output` bytes of each stream. `on_line` sees all of standard output, on another thread.

    `stdin` and `stdout` are open files. `watch` is called often while the program runs, and may raise to end it.
    With `tether` it ends even if Sayso is killed, as it does in a sandbox.
    """
    words = sandboxing.wrap(command, sandbox, folder, context) if sandbox else command
    if tether and not (sandbox and sandboxing.bubblewrap()):
        words = tethered(words)
    context.check()
    child = subprocess.Popen(
        words,
        cwd=folder,
        env=plain_environment() if environment is None else environment,
        stdin=stdin or subprocess.DEVNULL,
        stdout=stdout or subprocess.PIPE,
        stderr=subprocess.PIPE,
        start_new_session=True,
    )
    output, errors = bytearray(), bytearray()
    readers = [
        threading.Thread(target=_drain, args=(pipe, kept, max_output + 1, listener), daemon=True)
        for pipe, kept, listener in ((child.stdout, output, on_line), (child.stderr, errors, None))
        if pipe
    ]
    try:
        for reader in readers:
            reader.start()
        started = time.monotonic()
        while child.poll() is None:
            context.check()
            watch()
            if timeout_s is not None and time.monotonic() - started > timeout_s:
                raise TimedOut(f"{command[0]} was ended after {timeout_s:g} seconds.")
            if readers[0].is_alive():
                readers[0].join(POLL_S)  # Wakes as the output ends, where `wait` sleeps in ever longer steps.
            else:
                with suppress(subprocess.TimeoutExpired):
                    child.wait(POLL_S)
    finally:
        _end_family(child)
    for reader in readers:
        reader.join(timeout=1)  # A daemon that it left behind may hold the pipe for ever.
    out, err = (kept[:max_output].decode(errors="replace") for kept in (output, errors))
    return Finished(child.returncode, out, err, truncated=max(len(output), len(errors)) > max_output)


def _drain(pipe: IO[bytes], kept: bytearray, limit: int, on_line: Callable[[str], None] | None) -> None:
    with pipe:
        while chunk := pipe.readline(MAX_LINE) if on_line else os.read(pipe.fileno(), MAX_OUTPUT):
            kept += chunk[: limit - len(kept)]
            if on_line:
                # If the listener finds the run stopped, so will the thread that waits.
                with suppress(SaysoError):
                    on_line(chunk.decode(errors="replace").rstrip("\r\n"))


def _end_family(child: subprocess.Popen[bytes]) -> None:
    """Both its process group, which holds orphans, and its descendants, who may have left the group."""
    family = descendants(child.pid) if child.returncode is None else []
    if sys.platform != "win32":
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(child.pid, signal.SIGKILL)
    child.kill()
    kill_all(family)
    child.wait()
