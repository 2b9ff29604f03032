"""Measuring a tree as `du` does: blocks in use, and a file with several names once.

The walk goes in short rounds. Between them it can be stopped, and what remains is dealt out to the cores.
"""

import heapq
import os
import pickle
import signal
import stat
import sys
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import partial

from sayso.guard import Context
from sayso.guard.globs import Globs
from sayso.guard.walking import statuses

FIRST_ROUND_S = 0.005
ROUND_S = 0.08
MAX_WORKERS = 4
HAS_BLOCKS = hasattr(os.stat_result, "st_blocks")


@dataclass(frozen=True)
class Wanted:
    """Which files to name. Protected ones count towards the sizes all the same."""

    count: int
    modified_before: float
    secrets: Globs

    def names(self, path: str, status: os.stat_result) -> bool:
        return status.st_mtime < self.modified_before and not self.secrets.match(path)


@dataclass
class Survey:
    pending: list[tuple[str, int]]  # Folders still to list, each with the size of the folder itself.
    sizes: dict[str, int] = field(default_factory=dict)  # Without subfolders, and a parent before its children.
    largest: list[tuple[int, str]] = field(default_factory=list)
    linked: dict[tuple[int, int], tuple[str, int]] = field(default_factory=dict)  # One name for each such file.
    files: int = 0
    unreadable: int = 0


def survey(top: str, wanted: Wanted, context: Context) -> Survey:
    status = os.lstat(top)
    # Level by level at first: that leaves many folders of one depth, which make even shares.
    whole = _walk(wanted, FIRST_ROUND_S, [(top, status.st_blocks * 512 if HAS_BLOCKS else 0)], oldest_first=True)
    # Only a fork starts quickly enough to pay, and it is safe only in a process with one thread.
    may_fork = sys.platform == "linux" and threading.active_count() == 1
    cores = min(os.cpu_count() or 1, MAX_WORKERS) if may_fork else 1
    while whole.pending:
        context.progress(whole.files, None, "Measuring files")
        shares = [share for start in range(cores) if (share := whole.pending[start::cores])]
        whole.pending = []
        for part in _side_by_side([partial(_walk, wanted, ROUND_S, share) for share in shares]):
            whole.pending += part.pending
            whole.sizes |= part.sizes
            whole.largest = heapq.nlargest(wanted.count, whole.largest + part.largest)
            whole.linked |= part.linked
            whole.files += part.files
            whole.unreadable += part.unreadable
    for path, size in whole.linked.values():
        whole.sizes[os.path.dirname(path)] += size
    whole.largest.sort(reverse=True)
    return whole


def _side_by_side(walks: list[Callable[[], Survey]]) -> list[Survey]:
    """The first in this process and the others in forks. A `multiprocessing` pool takes longer to start."""
    with ExitStack() as stack:
        answers = []
        for walk in walks[1:]:
            reading, writing = os.pipe()
            if (child := os.fork()) == 0:
                try:
                    os.close(reading)
                    with open(writing, "wb") as pipe:
                        pickle.dump(walk(), pipe)
                finally:
                    os._exit(0)
            os.close(writing)
            stack.callback(os.waitpid, child, 0)
            stack.callback(os.kill, child, signal.SIGKILL)
            answers.append(stack.enter_context(open(reading, "rb")))
        return [walks[0](), *map(pickle.load, answers)]


def _walk(wanted: Wanted, seconds: float, pending: list[tuple[str, int]], oldest_first: bool = False) -> Survey:
    part, deadline, smallest_kept = Survey(pending), time.monotonic() + seconds, 0
    while pending and time.monotonic() < deadline:
        folder, total = pending.pop(0 if oldest_first else -1)
        try:
            held = {} if folder == "/proc" else statuses(folder)
        except OSError:
            held = {}
            part.unreadable += 1
        before, start = len(pending), os.path.join(folder, "")
        for name, status in held.items():
            size = status.st_blocks * 512 if HAS_BLOCKS else status.st_size
            if stat.S_ISDIR(status.st_mode):
                pending.append((start + name, size))
                continue
            if status.st_nlink > 1:
                part.linked[status.st_dev, status.st_ino] = (start + name, size)
            else:
                total += size
            if size > smallest_kept and wanted.names(start + name, status):
                heapq.heappush(part.largest, (size, start + name))
                if len(part.largest) > wanted.count:
                    heapq.heappop(part.largest)
                    smallest_kept = part.largest[0][0]
        part.sizes[folder] = total
        part.files += len(held) - (len(pending) - before)
    return part
