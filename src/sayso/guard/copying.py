"""Copying a file, link or folder to a new path, and proving that the copy is true."""

import ctypes
import hashlib
import os
import stat
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import BinaryIO

from sayso.guard import disk

CHUNK = 1 << 20
_COPYFILE_XATTR = 1 << 2


def copy(source: str, target: str, keep_going: Callable[[], None], *, durable: bool, with_tags: bool = False) -> None:
    pending = [(source, target)]
    while pending:
        keep_going()
        source, target = pending.pop()
        mode = os.lstat(source).st_mode
        if stat.S_ISDIR(mode):
            disk.make_folder(target, stat.S_IMODE(mode) | 0o700)
            pending += [(os.path.join(source, name), os.path.join(target, name)) for name in os.listdir(source)]
        elif stat.S_ISLNK(mode):
            os.symlink(disk.read_link(source), target)
            if os.utime in os.supports_follow_symlinks:
                _copy_times(os.lstat(source), target, follow_symlinks=False)
        else:
            _copy_file(source, target, keep_going, durable, with_tags)


def checksum(file: BinaryIO, keep_going: Callable[[], None]) -> bytes:
    digest = hashlib.sha256()
    while chunk := file.read(CHUNK):
        keep_going()
        digest.update(chunk)
    return digest.digest()


def _copy_file(source: str, target: str, keep_going: Callable[[], None], durable: bool, with_tags: bool) -> None:
    with disk.open_to_read(source) as original, disk.create(target, 0o600) as duplicate:
        status, digest = os.fstat(original.fileno()), hashlib.sha256()
        while chunk := original.read(CHUNK):
            keep_going()
            digest.update(chunk)
            if len(chunk) == chunk.count(0) == CHUNK:
                duplicate.seek(CHUNK, os.SEEK_CUR)  # A sparse file stays sparse.
            else:
                duplicate.write(chunk)
        duplicate.truncate()
        if with_tags:
            _copy_tags(original.fileno(), duplicate.fileno())
        if durable or status.st_size > CHUNK:
            os.fsync(duplicate.fileno())
        duplicate.seek(0)
        if checksum(duplicate, keep_going) != digest.digest():
            raise disk.Conflict(f"The checksum of the copy of {source} differs from the original's.")
    with suppress(PermissionError):  # FAT has no permissions.
        os.chmod(target, status.st_mode & 0o777)
    _copy_times(status, target)


def _copy_tags(source: int, target: int) -> None:
    """The extended attributes, where tags and comments live, as far as the other drive takes them."""
    if sys.platform == "darwin":
        ctypes.CDLL(None).fcopyfile(source, target, None, _COPYFILE_XATTR)
    elif sys.platform == "linux":
        with suppress(OSError):
            for name in os.listxattr(source):
                if name.startswith("user."):  # The others grant rights.
                    os.setxattr(target, name, os.getxattr(source, name))


def _copy_times(status: os.stat_result, target: str, *, follow_symlinks: bool = True) -> None:
    os.utime(target, ns=(status.st_atime_ns, status.st_mtime_ns), follow_symlinks=follow_symlinks)
