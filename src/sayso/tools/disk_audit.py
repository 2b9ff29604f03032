"""Where the disk space went. Sizes are those of `du`: blocks in use, and a file with several names once."""

import heapq
import math
import os
import stat
import time
from dataclasses import dataclass, field
from typing import Any

from pydantic import Field

from sayso.core import folders
from sayso.guard import Context, Params, Result, Tool
from sayso.guard.outcomes import plural
from sayso.guard.walking import statuses
from sayso.tools._sizes import in_units
from sayso.tools._steps import existing_folder

CLEARABLE = {
    "cache": (
        *("~/.cache", "~/.npm", "~/.cargo/registry", "~/.gradle/caches", "/var/cache", "/var/tmp"),
        *("~/Library/Caches", "~/Library/Logs", "~/Library/Developer/Xcode/DerivedData", "/Library/Caches"),
        *("~/AppData/Local/Temp", "~/AppData/Local/pip/Cache", "~/AppData/Local/npm-cache", "C:/Windows/Temp"),
    ),
    "trash": ("~/.local/share/Trash", "~/.Trash", "C:/$Recycle.Bin"),
}
HAS_BLOCKS = hasattr(os.stat_result, "st_blocks")


class DiskAudit(Params):
    path: str = Field("~", description="The folder to measure.")
    top: int = Field(10, ge=1, le=100, description="How many folders and files to list.")
    older_than_days: int = Field(0, ge=0, le=100_000, description="List only files unchanged for this long.")


@dataclass
class Survey:
    sizes: dict[str, int] = field(default_factory=dict)  # Of each folder, a parent before its children.
    largest: list[tuple[int, str]] = field(default_factory=list)  # A heap.
    files: int = 0
    unreadable: int = 0


def disk_audit(params: DiskAudit, context: Context) -> Result:
    top = existing_folder(context.policy.readable(params.path))
    survey = _survey(top, params, context)
    sizes = survey.sizes
    for folder in reversed(sizes):
        if folder != top:
            sizes[os.path.dirname(folder)] += sizes[folder]

    children = (path for path in sizes if path != top and os.path.dirname(path) == top)
    named = ((sizes[path], path) for path in children if not context.policy.secrets.match(path))
    places = [(kind, place) for kind, places in CLEARABLE.items() for place in places]
    known = {
        os.path.realpath(os.path.expanduser(p)): kind for kind, p in [*places, ("trash", f"{folders.home()}/trash")]
    }
    lists: dict[str, list[dict[str, Any]]] = {
        "largest_folders": [{"path": path, "bytes": size} for size, path in heapq.nlargest(params.top, named)],
        "largest_files": [{"path": path, "bytes": size} for size, path in sorted(survey.largest, reverse=True)],
        "caches_and_trash": [{"path": p, "bytes": sizes[p], "kind": kind} for p, kind in known.items() if p in sizes],
    }
    lines = []
    for heading, rows in lists.items():
        lines += [f"{heading.replace('_', ' ').capitalize()}:"] if rows else []
        lines += [f"{in_units(row['bytes']):>12}  {row['path']}" for row in rows]
    summary = f"{top} takes {in_units(sizes[top])}, in {plural(survey.files, 'file')}."
    if survey.unreadable:
        summary += f" {plural(survey.unreadable, 'folder')} could not be read."
    facts = {"path": top, "total_bytes": sizes[top], "files": survey.files, "unreadable": survey.unreadable, **lists}
    return Result(summary, facts, "\n".join(lines))


def _survey(top: str, params: DiskAudit, context: Context) -> Survey:
    """Protected files count towards the sizes, but are never named."""
    survey = Survey({top: _size(os.lstat(top))})
    pending, linked, smallest_kept = [top], set(), 0
    newest = time.time() - params.older_than_days * 86_400 if params.older_than_days else math.inf
    while pending:
        context.progress(survey.files, None, "Measuring files")
        folder = pending.pop()
        try:
            held = {} if folder == "/proc" else statuses(folder)
        except OSError:
            survey.unreadable += 1
            continue
        total, before, start = 0, len(pending), os.path.join(folder, "")
        for name, status in held.items():
            size = _size(status)
            if stat.S_ISDIR(status.st_mode):
                survey.sizes[start + name] = size
                pending.append(start + name)
                continue
            if status.st_nlink > 1:
                if (status.st_dev, status.st_ino) in linked:
                    continue
                linked.add((status.st_dev, status.st_ino))
            total += size
            if size > smallest_kept and status.st_mtime <= newest and not context.policy.secrets.match(start + name):
                heapq.heappush(survey.largest, (size, start + name))
                if len(survey.largest) > params.top:
                    heapq.heappop(survey.largest)
                    smallest_kept = survey.largest[0][0]
        survey.sizes[folder] += total
        survey.files += len(held) - (len(pending) - before)
    return survey


def _size(status: os.stat_result) -> int:
    return status.st_blocks * 512 if HAS_BLOCKS else status.st_size


tool = Tool(
    "disk_audit",
    "Find what takes up disk space in a folder: its largest subfolders and files, and the caches and trash in it.",
    DiskAudit,
    disk_audit,
    untrusted=True,
)
