"""Sorting a folder's files into subfolders, by type or by month."""

import os
import stat
import time
from collections import defaultdict
from collections.abc import Iterator
from typing import Literal, NamedTuple

from pydantic import Field

from sayso.core.errors import SaysoError
from sayso.guard import Context, MakeFolder, Move, Params, Plan, Stamp, Step, Tier, Tool
from sayso.guard.outcomes import plural
from sayso.guard.walking import statuses
from sayso.tools._kinds import OTHER, kind_of_file
from sayso.tools._steps import FreeNames, existing_folder, folded

REPOSITORY_MARKS = frozenset({".git", ".hg", ".svn", ".jj"})
PROJECT_MARKS = REPOSITORY_MARKS | {"pyproject.toml", "package.json", "Cargo.toml", "go.mod", "pyvenv.cfg", ".obsidian"}
UNFINISHED = (".part", ".partial", ".crdownload", ".download", ".opdownload", ".aria2", ".!qb", ".!ut", ".tmp")
# Folders that are one thing to their program.
BUNDLES = (".app", ".bundle", ".photoslibrary", ".musiclibrary", ".logicx", ".pages", ".rtfd", ".xcodeproj", ".git")
SYSTEM_FILES = frozenset({"desktop.ini", "thumbs.db", "icon\r"})


class Organize(Params):
    path: str = Field(description="The folder to tidy.")
    recursive: bool = Field(False, description="Also gather the files in its subfolders.")
    by: Literal["type", "date"] = Field("type", description="One subfolder for each type of file, or for each month.")


class Loose(NamedTuple):
    path: str
    name: str
    stamp: Stamp


def organize_files(params: Organize, context: Context) -> Plan:
    top = existing_folder(context.policy.writable(params.path))
    _refuse_repository(top, context)
    groups: dict[str, list[Loose]] = defaultdict(list)
    for file in _loose_files(top, params.recursive, context):
        context.check()
        month = params.by == "date" and time.strftime("%Y-%m", time.localtime(file.stamp.modified_ns // 10**9))
        groups[month or kind_of_file(file.path, file.name)].append(file)

    steps: list[Step] = []
    moved: dict[str, int] = {}
    at_top = statuses(top)
    # Other goes first, since it takes a file called `Documents` out of the way of that folder.
    for group in sorted(groups, key=lambda name: (name != OTHER, name)):
        name = _folder_name(group, top, at_top)
        folder, exists = os.path.join(top, name), name in at_top
        files = [file for file in groups[group] if not file.path.startswith(folder + os.sep)]
        if not files:
            continue
        steps += [] if exists else [MakeFolder(folder)]
        names = FreeNames(os.listdir(folder) if exists else ())
        for file in files:
            steps.append(Move(file.path, folder + os.sep + names.take(file.name), file.stamp))
            if file.path == top + os.sep + file.name:
                at_top.pop(file.name, None)
        moved[name] = len(files)

    total = sum(moved.values())
    summary = f"Sort {plural(total, 'file')} in {top} into {plural(len(moved), 'folder')}."
    return Plan(summary if total else f"{top} is already tidy.", steps, {"path": top, "files": total, "folders": moved})


def _refuse_repository(top: str, context: Context) -> None:
    folder = top
    while context.policy.root_of(folder) and folder != os.path.expanduser("~"):
        if any(os.path.lexists(os.path.join(folder, mark)) for mark in REPOSITORY_MARKS):
            raise SaysoError(f"{folder} is a repository, and sorting its files would break it.")
        if folder == (folder := os.path.dirname(folder)):
            return


def _loose_files(top: str, recursive: bool, context: Context) -> Iterator[Loose]:
    policy, folders, seen = context.policy, [top], 0
    while folders:
        folder = folders.pop()
        try:
            held = statuses(folder)
        except PermissionError:
            if folder == top:
                raise
            continue
        context.progress(seen := seen + len(held), None, "Looking at files")
        if folder != top and not PROJECT_MARKS.isdisjoint(held):
            continue
        # A browser keeps an empty file under the final name, beside the unfinished one.
        awaited = {name.rpartition(".")[0] for name in held if name.lower().endswith(UNFINISHED)}
        for name in sorted(held):
            path, status, lower = os.path.join(folder, name), held[name], name.lower()
            hidden = (
                name.startswith((".", "~$")) or getattr(status, "st_file_attributes", 0) & stat.FILE_ATTRIBUTE_HIDDEN
            )
            if hidden or lower in SYSTEM_FILES or lower.endswith(UNFINISHED) or name in awaited:
                continue
            if policy.secrets.match_child(path, name) or policy.start_up.match_child(path, name):
                continue
            if stat.S_ISREG(status.st_mode):
                yield Loose(path, name, Stamp.of(status))
            elif recursive and stat.S_ISDIR(status.st_mode) and not lower.endswith(BUNDLES):
                folders.append(path)


def _folder_name(group: str, top: str, at_top: dict[str, os.stat_result]) -> str:
    """The group's own name, or a numbered one while a file, a link or a repository has that."""
    alike = {folded(name): name for name in at_top if name[:1].lower() == group[0].lower()}
    candidates = FreeNames(())
    while True:
        wanted = candidates.take(group)
        name = wanted if wanted in at_top else alike.get(folded(wanted), wanted)
        if name not in at_top:
            return name
        if stat.S_ISDIR(at_top[name].st_mode) and REPOSITORY_MARKS.isdisjoint(os.listdir(os.path.join(top, name))):
            return name


tool = Tool(
    "organize_files",
    "Tidy a folder by moving its files into subfolders by type or month. "
    "Hidden files, links, projects and unfinished downloads stay put.",
    Organize,
    organize_files,
    Tier.UNDOABLE,
    untrusted=True,
)
