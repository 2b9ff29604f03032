"""A small file system that can be filled, for whole processes. It takes Linux's user namespaces, and no privilege."""

import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

from tests.support import needs

MOUNT = 'mount -t tmpfs -o size=64m none "$0" && echo mounted && exec cat'
CHECKPOINT = "import sqlite3, sys; sqlite3.connect(sys.argv[1]).execute('PRAGMA wal_checkpoint(TRUNCATE)')"


class SmallDisk:
    """A context manager. A command that follows `enter` finds the disk at `inside`; this process, at `outside`."""

    def __enter__(self):
        self._folder = tempfile.TemporaryDirectory(prefix="disk")
        self.inside = Path(self._folder.name)
        command = [needs.program("unshare"), "--map-root-user", "--mount", "sh", "-c", MOUNT, self.inside]
        self._holder = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, process_group=0)
        if not self._holder.stdout.readline():
            self.__exit__()
            needs.missing("this user may not mount a tmpfs in a namespace")
        target = f"--target={self._holder.pid}"
        self.enter = [needs.program("nsenter"), target, "--user", "--mount", "--preserve-credentials"]
        self.outside = Path(f"/proc/{self._holder.pid}/root{self.inside}")
        return self

    def __exit__(self, *_):
        self._holder.communicate()
        self._folder.cleanup()

    def fill(self):
        """SQLite writes over its old log without asking for space, so each log is emptied first."""
        for database in self.outside.rglob("*.db"):
            path = self.inside / database.relative_to(self.outside)
            subprocess.run([*self.enter, sys.executable, "-IS", "-c", CHECKPOINT, path], check=True)
        with suppress(OSError), (self.outside / "filler").open("ab", buffering=0) as filler:
            while True:
                filler.write(bytes(1 << 20))

    def free(self):
        (self.outside / "filler").unlink()
