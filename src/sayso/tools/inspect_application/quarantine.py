"""A copy of an application that holds no protected file, and no link that leads out of it."""

import os
from dataclasses import dataclass

from sayso.core.errors import SaysoError
from sayso.guard import Context, copying
from sayso.guard.globs import inside
from sayso.guard.walking import walk
from sayso.tools import _scratch

MAX_FILES, MAX_BYTES = 500_000, 10 * 2**30


@dataclass(frozen=True)
class Quarantine:
    path: str
    files: int
    left_out: int


def quarantine(target: str, folder: str, context: Context) -> Quarantine:
    policy, copy = context.policy, os.path.join(folder, os.path.basename(target))
    own = _scratch.area()
    folders, links, files = list[str](), list[str](), [target] if os.path.isfile(target) else []
    size, left_out = os.path.getsize(target), 0
    for entry in walk(target, lambda inner: not policy.protects(inner) and inner.path != own):
        context.progress(len(files), None, "Listing the application's files")
        if policy.protects(entry) or not (os.path.isfile(entry) or os.path.isdir(entry)):
            left_out += 1
        elif entry.is_symlink():
            links.append(entry.path)
        elif entry.is_dir():
            folders.append(entry.path)
        else:
            files.append(entry.path)
            size += entry.stat().st_size
        if len(files) > MAX_FILES or size > MAX_BYTES:
            break
    if len(files) > MAX_FILES or size > MAX_BYTES:
        raise SaysoError(f"{target} holds over {MAX_FILES:,} files or {MAX_BYTES >> 30} GiB. Name a part of it.")
    for path in [target, *folders] if os.path.isdir(target) else []:
        os.mkdir(copy + path[len(target) :])
    for done, path in enumerate(files):
        context.progress(done, len(files), "Copying the application")
        copying.copy(path, copy + path[len(target) :], context.check, durable=False)
    for path in links:
        if inside(real := os.path.realpath(path), target) and not policy.secrets.match(real):
            os.symlink(os.path.relpath(real, os.path.dirname(path)), copy + path[len(target) :])
        else:
            left_out += 1
    return Quarantine(copy, len(files), left_out)
