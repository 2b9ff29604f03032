"""Keeps a program, and all that it starts, from outliving Sayso, even a Sayso that is killed.

This file runs between the two as a small process of its own. The program has its streams and gives its exit status.
"""

import ctypes
import os
import shutil
import signal
import subprocess
import sys
import threading
from collections.abc import Iterable, Sequence
from contextlib import suppress
from queue import Empty, SimpleQueue

import psutil

POLL_S = 0.2
GOODBYE_S = 0.5
_PR_SET_CHILD_SUBREAPER = 36


def tethered(command: Sequence[str]) -> list[str]:
    # -E: a PYTHONPATH or PYTHONHOME in the environment is meant for the program.
    return [sys.executable, "-E", "-P", __file__, str(os.getpid()), *command]


def _hold(sayso: psutil.Process, program: str, *arguments: str) -> int:
    over = SimpleQueue[None]()  # An Event's lock could be held by the code that a signal interrupts.
    for number in (signal.SIGTERM, signal.SIGINT):  # On Windows, Ctrl-C comes here too.
        signal.signal(number, lambda *_: over.put(None))
    if sys.platform == "linux":  # A daemon that loses its parent becomes a child of this process.
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    child = subprocess.Popen([shutil.which(program) or program, *arguments])
    threading.Thread(target=_wait, args=(child, over), daemon=True).start()
    while is_alive(sayso):
        with suppress(Empty):
            over.get(timeout=POLL_S)
            break
    family = descendants(os.getpid())  # Now, since elsewhere than on Linux an orphan is lost.
    child.terminate()
    with suppress(subprocess.TimeoutExpired):
        child.wait(GOODBYE_S)
    kill_all({*family, *descendants(os.getpid())})
    return status if (status := child.wait()) >= 0 else 128 - status


def _wait(child: subprocess.Popen[bytes], over: SimpleQueue[None]) -> None:
    if sys.platform == "linux":  # Adopted children would pile up as zombies.
        with suppress(ChildProcessError):
            while (ended := os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOWAIT)) and ended.si_pid != child.pid:
                os.waitpid(ended.si_pid, 0)
    child.wait()
    over.put(None)


def descendants(pid: int) -> list[psutil.Process]:
    with suppress(psutil.Error):
        return psutil.Process(pid).children(recursive=True)
    return []


def kill_all(processes: Iterable[psutil.Process]) -> None:
    for process in processes:
        with suppress(psutil.Error):
            process.kill()


def is_alive(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


if __name__ == "__main__":
    try:
        sys.exit(_hold(psutil.Process(int(sys.argv[1])), *sys.argv[2:]))
    except (OSError, psutil.NoSuchProcess) as error:
        sys.exit(str(error))
