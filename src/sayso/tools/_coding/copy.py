"""An isolated copy of a repository as it is on disk, and a record of what each file held when it was made."""

import os
import shutil
import stat
from collections.abc import Iterator
from contextlib import suppress
from typing import IO, NamedTuple

from sayso.core.errors import SaysoError
from sayso.guard import Context, Stamp, sandbox
from sayso.guard.sandbox import StandIn
from sayso.tools import _scratch
from sayso.tools._coding import dependencies
from sayso.tools._coding.git import BORROWED, Git

MAX_FILES, MAX_BYTES = 1_000_000, 20 * 2**30
# A larger file is not recorded: its size and time tell whether it has changed.
MAX_RECORDED = 2**20
_BINARY = getattr(os, "O_BINARY", 0)
_READ = os.O_RDONLY | _BINARY | getattr(os, "O_NOFOLLOW", 0)
_CREATE = os.O_WRONLY | os.O_CREAT | os.O_EXCL | _BINARY


class Original(NamedTuple):
    stamp: Stamp
    mode: int
    place: slice | None  # Of its bytes, or a link's target, in the record.


class IsolatedCopy:
    """Paths are relative to the repository, with forward slashes."""

    def __init__(self, repository: str, folder: str, record: IO[bytes], context: Context) -> None:
        self.repository, self.folder = repository, folder
        self.sandboxed = sandbox.bubblewrap() is not None
        self.originals: dict[str, Original] = {}
        self.dependencies: list[str] = []
        self.left_behind: set[str] = set()  # Ignored or protected, and so not the agent's to change.
        self._record, self._context = record, context
        self._withheld: list[str] = []
        self._bytes = 0
        self._copy_tree()
        record.flush()  # While there is room.
        past = (git := Git(repository, context)).ever_committed()
        gone = (past or set()) - self.originals.keys()
        secrets = [path for path in gone if context.policy.secrets.match(os.path.normpath(f"{repository}/{path}"))]
        self._objects = git.lend_history(folder, [*self._withheld, *secrets], past is not None, self.sandboxed)

    @property
    def seen_at(self) -> str:
        """In the sandbox the copy takes the repository's own path, so that editable installs lead into it."""
        return self.repository if self.sandboxed else self.folder

    def stand_ins(self) -> list[StandIn]:
        lent = {path: os.path.realpath(f"{self.repository}/{path}") for path in self.dependencies}
        lent |= {BORROWED: self._objects} if self._objects else {}
        shown = [StandIn(self.folder, self.repository, writable=True)]
        for path, source in lent.items():
            # An agent may have removed the place, or put a link on the way to it.
            if os.path.isdir(place := f"{self.folder}/{path}") and os.path.realpath(place) == place:
                shown.append(StandIn(source, f"{self.repository}/{path}"))
        return shown

    def files(self) -> Iterator[tuple[str, os.stat_result]]:
        """The files and links that are in the copy now."""
        folders, lent = [""], set(self.dependencies)
        while folders:
            self._context.check()
            prefix = folders.pop()
            with suppress(FileNotFoundError), os.scandir(f"{self.folder}/{prefix}") as listing:
                for entry in listing:
                    if entry.name == ".git" or (path := prefix + entry.name) in lent:
                        continue
                    if entry.is_dir(follow_symlinks=False):
                        folders.append(f"{path}/")
                    elif entry.is_symlink() or entry.is_file():
                        yield path, entry.stat(follow_symlinks=False)

    def recorded(self, place: slice) -> bytes:
        self._record.seek(place.start)
        return self._record.read(place.stop - place.start)

    def is_unchanged(self, path: str, now: os.stat_result) -> bool:
        self._context.check()
        if (original := self.originals.get(path)) is None or _kind(now.st_mode) != _kind(original.mode):
            return False
        if original.place is None:
            return (now.st_size, now.st_mtime_ns) == (original.stamp.size, original.stamp.modified_ns)
        if stat.S_ISLNK(now.st_mode):
            return os.fsencode(os.readlink(f"{self.folder}/{path}")) == self.recorded(original.place)
        with open(f"{self.folder}/{path}", "rb", buffering=0) as file:
            return now.st_size <= MAX_RECORDED and file.read() == self.recorded(original.place)

    def _copy_tree(self) -> None:
        context, folders, ignored = self._context, [""], set[str]()
        own = _scratch.area()
        while folders:
            prefix = folders.pop()
            context.progress(len(self.originals), None, "Copying the repository")
            with os.scandir(here := os.path.join(self.repository, prefix)) as listing:
                entries = list(listing)
            if any(entry.name == ".git" for entry in entries):  # The top, or a submodule.
                ignored.update(prefix + path for path in Git(here, context).ignored())
            for entry in entries:
                path = prefix + entry.name
                if entry.name == ".git" or entry.path == own:
                    continue
                if (protected := context.policy.protects(entry)) or path in ignored:
                    self._leave_behind(entry, path, protected, path in ignored)
                elif entry.is_dir(follow_symlinks=False):
                    os.mkdir(f"{self.folder}/{path}")
                    folders.append(f"{path}/")
                elif entry.is_symlink():
                    os.symlink(target := os.readlink(entry.path), f"{self.folder}/{path}")
                    self._note(path, os.lstat(entry.path), os.fsencode(target))
                elif entry.is_file():
                    self._copy_file(entry.path, path)

    def _leave_behind(self, entry: os.DirEntry[str], path: str, protected: bool, ignored: bool) -> None:
        self.left_behind.add(path)
        if not ignored:
            self._withheld.append(path)
        elif not protected and dependencies.holds_them(entry, self._context.policy):
            self.dependencies.append(path)
            if self.sandboxed:
                os.mkdir(f"{self.folder}/{path}")
            else:
                dependencies.duplicate(path, self.repository, self.folder, self._context.check)

    def _copy_file(self, source: str, path: str) -> None:
        """With bare descriptors, since file objects would double the time."""
        self._context.check()
        reading = os.open(source, _READ)
        try:
            status = os.fstat(reading)
            data = os.read(reading, status.st_size) if status.st_size <= MAX_RECORDED else None
        finally:
            os.close(reading)
        self._note(path, status, data)
        if data is None:
            shutil.copy2(source, f"{self.folder}/{path}", follow_symlinks=False)
            return
        writing = os.open(f"{self.folder}/{path}", _CREATE, status.st_mode & 0o777)
        try:
            while data:
                data = data[os.write(writing, data) :]
        finally:
            os.close(writing)

    def _note(self, path: str, status: os.stat_result, data: bytes | None) -> None:
        self._bytes += status.st_size
        if self._bytes > MAX_BYTES or len(self.originals) >= MAX_FILES:
            limits = f"{MAX_FILES:,} files or {MAX_BYTES >> 30} GiB"
            raise SaysoError(f"{self.repository} holds more than {limits}. Have git ignore what is not source.")
        place = None if data is None else slice(start := self._record.tell(), start + self._record.write(data))
        self.originals[path] = Original(Stamp.of(status), status.st_mode, place)


def _kind(mode: int) -> tuple[int, int]:
    """As much of a mode as git keeps."""
    return stat.S_IFMT(mode), mode & stat.S_IXUSR if os.name == "posix" else 0
