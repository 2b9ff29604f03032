"""Noticing that the disk under the copy is full, and saving what the agent had done by then."""

import errno
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager

from sayso.core.errors import SaysoError
from sayso.core.full_disk import ERRORS
from sayso.guard import Context
from sayso.guard.outcomes import plural
from sayso.tools import _scratch
from sayso.tools._coding.copy import IsolatedCopy

LEAST_FREE = 256 * 1024


def require_room(folder: str) -> None:
    """An agent may not notice that a file was cut short, and report that all went well."""
    if shutil.disk_usage(folder).free < LEAST_FREE:
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


@contextmanager
def explained() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno in ERRORS:
            raise _no_room() from None
        raise


@contextmanager
def rescuing(copy: IsolatedCopy, context: Context) -> Iterator[None]:
    """The work was paid for, so the changed files are kept. Dropping the unchanged ones makes the room."""
    try:
        yield
    except OSError as error:
        if error.errno not in ERRORS:
            raise
        for path, status in list(copy.files()):
            if copy.is_unchanged(path, status):
                os.remove(f"{copy.folder}/{path}")
        if not (changed := [path for path, _ in copy.files()]):
            raise
        kept = _scratch.kept(context.settings.guard.trash_days)
        for path in changed:
            os.renames(f"{copy.folder}/{path}", f"{kept}/{path}")
        files = plural(len(changed), "file")
        raise _no_room(f" What the agent had written ({files}, perhaps cut short) is in {kept}.") from None


def _no_room(more: str = "") -> SaysoError:
    return SaysoError(f"The disk that holds {_scratch.area()} is full. Your repository is untouched.{more}")
