"""A tmux server of the test's own, which is also the one that Sayso then finds."""

import os
import subprocess
import tempfile
from contextlib import contextmanager
from unittest import mock

from tests.support import needs


@contextmanager
def private_tmux(folder):
    """Yields a function that runs a tmux command. The pane %0 holds a shell in `folder`."""
    program = needs.program("tmux")
    with tempfile.TemporaryDirectory() as sockets, mock.patch.dict(os.environ, TMUX=f"{sockets}/tmux,0,0"):

        def tmux(*words):
            command = [program, "-u", "-S", f"{sockets}/tmux", "-f", os.devnull, *words]
            return subprocess.run(command, capture_output=True, encoding="utf-8", check=True).stdout

        tmux("new-session", "-d", "-x", "100", "-y", "30", "-c", str(folder), "bash", "--norc")
        try:
            yield tmux
        finally:
            tmux("kill-server")
