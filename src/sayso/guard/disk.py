"""The few operations that touch the user's files.

None replaces anything, and none follows a link: a path was resolved when it was checked, so a link in it now was
swapped in since. Folders are opened one name at a time, and the operation is made relative to the open folder.
Windows has no such calls, so there the path is resolved again just before.
"""

import ctypes
import errno
import os
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import BinaryIO

from sayso.core.errors import SaysoError

_NO_FOLLOW = getattr(os, "O_NOFOLLOW", 0)
_FOLDER = getattr(os, "O_PATH", os.O_RDONLY) | getattr(os, "O_DIRECTORY", 0) | _NO_FOLLOW
_CALL, _NO_REPLACE = ("renameatx_np", 4) if sys.platform == "darwin" else ("renameat2", 1)
_rename_at = None if sys.platform == "win32" else getattr(ctypes.CDLL(None, use_errno=True), _CALL, None)


class Conflict(SaysoError):
    """The disk is not as the plan or the journal expects, so the file is left alone."""


@contextmanager
def _folder_of(path: str) -> Iterator[tuple[int | None, str]]:
    if sys.platform == "win32":
        if os.path.normcase(os.path.realpath(os.path.dirname(path))) != os.path.normcase(os.path.dirname(path)):
            raise OSError(errno.ELOOP, "a link has taken the place of its folder", path)
        yield None, path
        return
    _, *folders, name = path.split("/")
    descriptor = os.open("/", _FOLDER)
    try:
        for folder in folders:
            outer, descriptor = descriptor, os.open(folder, _FOLDER, dir_fd=descriptor)
            os.close(outer)
        yield descriptor, name
    finally:
        os.close(descriptor)


def rename(source: str, target: str) -> None:
    with _folder_of(source) as (old_folder, old), _folder_of(target) as (new_folder, new):
        if _rename_at is not None:
            if _rename_at(old_folder, os.fsencode(old), new_folder, os.fsencode(new), _NO_REPLACE) == 0:
                return
            if (code := ctypes.get_errno()) not in (errno.EINVAL, errno.ENOSYS, errno.ENOTSUP):
                raise OSError(code, os.strerror(code), target)
        # Some network drives cannot refuse to replace, so look first. Windows always refuses.
        if os.path.lexists(target):
            raise OSError(errno.EEXIST, os.strerror(errno.EEXIST), target)
        os.rename(old, new, src_dir_fd=old_folder, dst_dir_fd=new_folder)


def make_folder(path: str, mode: int) -> None:
    with _folder_of(path) as (folder, name):
        os.mkdir(name, mode, dir_fd=folder)


def remove_empty_folder(path: str) -> None:
    with _folder_of(path) as (folder, name):
        os.rmdir(name, dir_fd=folder)


def read_link(path: str) -> str:
    with _folder_of(path) as (folder, name):
        return os.readlink(name, dir_fd=folder)


def open_to_read(path: str) -> BinaryIO:
    """Opens a regular file, by a path from the policy. A pipe or a device is refused, not waited for."""
    extra = _NO_FOLLOW | getattr(os, "O_NONBLOCK", 0)
    with _folder_of(path) as (folder, name):
        file = open(path, "rb", opener=lambda _, flags: os.open(name, flags | extra, dir_fd=folder))  # noqa: SIM115
    if not stat.S_ISREG(os.fstat(file.fileno()).st_mode):
        file.close()
        raise OSError(errno.EINVAL, "not a regular file", path)
    return file


def create(path: str, mode: int) -> BinaryIO:
    with _folder_of(path) as (folder, name):
        return open(path, "x+b", opener=lambda _, flags: os.open(name, flags, mode, dir_fd=folder))


def same_volume(folder: str, other: str) -> bool:
    """Whether a rename can go from one existing folder to the other."""
    if os.stat(folder).st_dev != os.stat(other).st_dev:
        return False
    # Two mounts of one device are apart too. Linux says so before it notices that the file is missing.
    missing = os.urandom(16).hex()
    try:
        os.rename(os.path.join(folder, missing), os.path.join(other, missing))
    except OSError as error:
        return error.errno != errno.EXDEV
    return True
