"""Where one plan keeps what it removes and prepares what it adds: a folder on each volume that it touches."""

import itertools
import os
import time
from collections.abc import Callable
from contextlib import suppress

from sayso.core import folders
from sayso.guard import disk
from sayso.guard.policy import Policy
from sayso.guard.protected import TRASH_NAME


class TrashFolders:
    def __init__(self, run: str, policy: Policy, record: Callable[[str], None]) -> None:
        self._name = f"{time.strftime('%Y-%m-%d')}-{run}-{os.urandom(3).hex()}"
        self._policy = policy
        self._record = record
        self._home = os.path.realpath(folders.home())
        self._volumes: dict[str, str] = {}
        self._made: set[str] = set()
        self._numbers = itertools.count(1)

    def place_for(self, path: str) -> str:
        """An unused path that `path` can be renamed to or from. It ends as `path` does, for those who look."""
        trash = self.volume_of(path)
        folder = os.path.join(trash, self._name)
        if folder not in self._made:
            self._record(folder)
            with suppress(FileExistsError):
                disk.make_folder(trash, 0o700)
            disk.make_folder(folder, 0o700)
            self._made.add(folder)
        return os.path.join(folder, f"{next(self._numbers)}-{os.path.basename(path)[-55:]}")

    def volume_of(self, path: str) -> str:
        """The trash that serves a path: in Sayso's home, or else as high in the writable root as a rename reaches."""
        folder = os.path.dirname(path)
        if folder not in self._volumes:
            self._volumes[folder] = self._find(folder)
        return self._volumes[folder]

    def _find(self, folder: str) -> str:
        while not os.path.isdir(folder) and folder != os.path.dirname(folder):
            folder = os.path.dirname(folder)
        if disk.same_volume(folder, self._home):
            return os.path.join(self._home, "trash")
        while (outer := os.path.dirname(folder)) != folder and self._policy.root_of(outer):
            if not (disk.same_volume(folder, outer) and os.access(outer, os.W_OK)):
                break
            folder = outer
        return os.path.join(folder, TRASH_NAME)
