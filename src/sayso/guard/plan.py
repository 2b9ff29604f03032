"""A plan: what a tool would change. It is the preview, and once approved it is what runs.

Paths in steps are strings (a plan may hold a million) that came from the policy, so their folders are resolved.
"""

import json
import os
import stat
import zlib
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from enum import IntEnum
from typing import Any, NamedTuple, get_args

from sayso.guard.walking import walk

PLAN_FORMAT = 1
MAX_STEPS = 2_000_000


class Tier(IntEnum):
    FREE = 0  # Reading, and Sayso's own small state.
    UNDOABLE = 1  # Needs a "yes".
    IRREVERSIBLE = 2  # Is read back, and needs a distinct word.


class Stamp(NamedTuple):
    """Enough to tell that a file, or anything in a folder, has changed."""

    inode: int
    size: int
    modified_ns: int
    layout: int = 0  # A checksum of the names in a folder. 0 where none was taken.

    @classmethod
    def of(cls, status: os.stat_result) -> "Stamp":
        return cls(status.st_ino, status.st_size, status.st_mtime_ns)

    @classmethod
    def at(cls, path: str) -> "Stamp | None":
        """None where nothing is. A link is not followed."""
        try:
            status = os.lstat(path)
        except (FileNotFoundError, NotADirectoryError):
            return None
        if not stat.S_ISDIR(status.st_mode):
            return cls.of(status)
        size = modified = layout = 0
        for entry in walk(path):
            size += 1
            layout += zlib.crc32(os.fsencode(entry.path[len(path) :]))
            if not entry.is_dir(follow_symlinks=False):
                inner = entry.stat(follow_symlinks=False)
                size, modified = size + inner.st_size, max(modified, inner.st_mtime_ns)
        return cls(status.st_ino, size, modified, layout)


@dataclass(frozen=True, slots=True)
class MakeFolder:
    target: str
    mode: int = 0o777


@dataclass(frozen=True, slots=True)
class Move:
    source: str
    target: str
    stamp: Stamp
    replaces: Stamp | None = None


@dataclass(frozen=True, slots=True)
class Copy:
    source: str
    target: str
    stamp: Stamp
    replaces: Stamp | None = None
    staged: bool = False  # The source is a file of Sayso's own, so to the user this step writes the target.


@dataclass(frozen=True, slots=True)
class Write:
    target: str
    text: str
    replaces: Stamp | None = None


@dataclass(frozen=True, slots=True)
class Convert:
    """A new file that the tool's own `convert` makes from another."""

    source: str
    target: str
    stamp: Stamp
    options: Mapping[str, Any]


@dataclass(frozen=True, slots=True)
class Trash:
    target: str
    stamp: Stamp


Step = MakeFolder | Move | Copy | Write | Convert | Trash
_KINDS: dict[type, str] = dict(
    zip(get_args(Step), ("make_folder", "move", "copy", "write", "convert", "trash"), strict=True)
)


def describe(step: Step) -> str:
    if isinstance(step, Copy) and step.staged:
        return f"{'change' if step.replaces else 'add'} {step.target}"
    words = _KINDS[type(step)].replace("_", " ")
    if isinstance(step, Move | Copy | Convert):
        words += f" {step.source} ->"
    ending = " (the file there goes to the trash)" if removes(step) and not isinstance(step, Trash) else ""
    return f"{words} {step.target}{ending}"


def removes(step: Step) -> bool:
    """Whether the step sends something to the trash."""
    return isinstance(step, Trash) or getattr(step, "replaces", None) is not None


def count(steps: Sequence[Step]) -> dict[str, int]:
    counts = Counter("write" if getattr(step, "staged", False) else _KINDS[type(step)] for step in steps)
    counts["replace"] = sum(map(removes, steps)) - counts["trash"]
    return dict(+counts)


@dataclass(frozen=True)
class Plan:
    """File steps, which the guard carries out and can undo; or an `action`, which the tool's `perform` carries out."""

    summary: str
    steps: Sequence[Step] = ()
    facts: Mapping[str, Any] = field(default_factory=dict)
    detail: str = ""  # Shown in full before approval: a diff, or a command.
    remark: str = ""  # What was left out. It is said before and after.
    when_done: str = ""  # Said once every step has run, in place of a count of the steps.
    on_conflict: str = ""  # If set, no step runs unless every target is as it was, and this is then the advice.
    action: Mapping[str, Any] | None = None
    folder: str | None = None  # Where the action works, for standing approvals.
    harmless: bool = False  # The action destroys nothing and runs no code, so a "yes" will do.

    @property
    def tier(self) -> Tier:
        return Tier.IRREVERSIBLE if self.action is not None and not self.harmless else Tier.UNDOABLE

    @property
    def counts(self) -> dict[str, int]:
        return count(self.steps)

    def lines(self, limit: int | None = None) -> list[str]:
        """The steps in words. Those past the limit are left out, unless they remove something."""
        return [describe(step) for at, step in enumerate(self.steps) if limit is None or at < limit or removes(step)]

    def to_json(self) -> str:
        steps = [[_KINDS[type(step)], *(getattr(step, name) for name in step.__match_args__)] for step in self.steps]
        values = {each.name: getattr(self, each.name) for each in fields(self)}
        return json.dumps(values | {"steps": steps, "format": PLAN_FORMAT})

    @classmethod
    def from_json(cls, text: str) -> "Plan":
        values = json.loads(text)
        del values["format"]
        classes = {kind: step for step, kind in _KINDS.items()}
        values["steps"] = [
            classes[kind](*(Stamp(*part) if isinstance(part, list) else part for part in parts))
            for kind, *parts in values["steps"]
        ]
        return cls(**values)
