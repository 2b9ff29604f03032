"""Private folders for copies of the user's files. They are in the cache, so that no path leads to Sayso's home."""

import os
import re
import shutil
import tempfile
import time

import psutil

from sayso.core import folders
from sayso.guard.guard import DAY_S


def area() -> str:
    return os.path.realpath(folders.cache() / "copies")


def temporary() -> tempfile.TemporaryDirectory[str]:
    """If this process is killed, the next to need a folder removes it."""
    return tempfile.TemporaryDirectory(prefix=f"pid-{os.getpid()}-", dir=_swept(), ignore_cleanup_errors=True)


def kept(days: int) -> str:
    return tempfile.mkdtemp(prefix=f"until-{int(time.time()) + (days + 1) * DAY_S}-", dir=_swept())


def _swept() -> str:
    os.makedirs(top := area(), mode=0o700, exist_ok=True)
    for name in os.listdir(top):
        if found := re.match(r"(pid|until)-(\d+)-", name):
            wanted = psutil.pid_exists(int(found[2])) if found[1] == "pid" else time.time() < int(found[2])
            if not wanted:
                shutil.rmtree(os.path.join(top, name), ignore_errors=True)
    return top
