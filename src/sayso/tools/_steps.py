"""Building the steps that several tools share."""

import os
import re
import unicodedata
from collections.abc import Iterable

from sayso.core.errors import BadUsage, SaysoError
from sayso.guard import Copy, MakeFolder, Move, Stamp, Step, Trash
from sayso.guard.globs import inside
from sayso.guard.policy import Policy

MAX_NAME_BYTES = 255
_EXTENSION = re.compile(r"(?<=.)(\.tar)?\.[^. ]{1,16}\Z", re.IGNORECASE)


def split_extension(name: str) -> tuple[str, str]:
    found = _EXTENSION.search(name)
    return (name[: found.start()], found.group()) if found else (name, "")


def folded(name: str) -> str:
    """Names with the same folded form are one name on macOS and Windows."""
    return name.lower() if name.isascii() else unicodedata.normalize("NFC", name).casefold()


class FreeNames:
    """Hands out names that clash with nothing in one folder, on any file system."""

    def __init__(self, taken: Iterable[str]) -> None:
        self._taken = set(map(folded, taken))
        self._last_number: dict[str, int] = {}

    def take(self, name: str) -> str:
        free, key = name, folded(name)
        while folded(free) in self._taken:
            number = self._last_number[key] = self._last_number.get(key, 1) + 1
            stem, extension = split_extension(name)
            while len(os.fsencode(free := f"{stem} ({number}){extension}")) > MAX_NAME_BYTES:
                stem = stem[:-1]
        self._taken.add(folded(free))
        return free


def existing_folder(path: str) -> str:
    if not os.path.isdir(path):
        raise SaysoError(f"{path} is not a folder." if os.path.lexists(path) else f"{path} does not exist.")
    return path


def stamp(path: str) -> Stamp:
    if (found := Stamp.at(path)) is None:
        raise SaysoError(f"{path} does not exist.")
    return found


def make_folders(folder: str) -> list[Step]:
    """Steps for the folder and those above it, as far as they are missing."""
    steps: list[Step] = []
    while not os.path.lexists(folder) and folder != os.path.dirname(folder):
        steps.insert(0, MakeFolder(folder))
        folder = os.path.dirname(folder)
    existing_folder(folder)
    return steps


def trash(path: str, policy: Policy) -> Trash:
    target = policy.writable(path, follow=False)
    return Trash(target, stamp(target))


def transfer(kind: type[Move | Copy], path: str, destination: str, policy: Policy) -> list[Step]:
    """As `mv` and `cp` do it: into the destination if that is a folder, else to that name."""
    source = policy.writable(path, follow=False) if kind is Move else policy.readable(path)
    source_stamp, target = stamp(source), policy.resolve(destination, follow=False)
    # Where case is ignored, a new spelling of the name finds the source itself.
    respelled = source != target and folded(source) == folded(target) and kind is Move
    respelled = respelled and os.path.lexists(target) and os.lstat(target).st_ino == source_stamp.inode
    if (os.path.isdir(target) and not respelled) or destination.endswith(("/", os.sep)):
        name = os.path.basename(policy.resolve(path, follow=False))  # The copy of a link has the link's name.
        target = os.path.join(policy.resolve(target), name)
    target = policy.writable(target, follow=False)
    if inside(target, source):
        raise BadUsage(f"{source} cannot be put onto or into itself.")
    if os.path.realpath(source) == target:
        raise BadUsage(f"{source} is a link to {target}, so it cannot take that file's place.")
    if os.path.lexists(target) and not respelled and (os.path.isdir(target) or os.path.isdir(source)):
        raise SaysoError(f"{target} is already there, and folders are not merged or replaced.")
    replaces = None if respelled else Stamp.at(target)
    return [*make_folders(os.path.dirname(target)), kind(source, target, source_stamp, replaces)]
