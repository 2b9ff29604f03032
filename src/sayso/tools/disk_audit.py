"""Where the disk space went."""

import heapq
import math
import os
import time
from typing import Any

from pydantic import Field

from sayso.core import folders
from sayso.guard import Context, Params, Result, Tool
from sayso.guard.outcomes import plural
from sayso.tools._sizes import in_units
from sayso.tools._steps import existing_folder
from sayso.tools._survey import Wanted, survey

CLEARABLE = {
    "cache": (
        *("~/.cache", "~/.npm", "~/.cargo/registry", "~/.gradle/caches", "/var/cache", "/var/tmp"),
        *("~/Library/Caches", "~/Library/Logs", "~/Library/Developer/Xcode/DerivedData", "/Library/Caches"),
        *("~/AppData/Local/Temp", "~/AppData/Local/pip/Cache", "~/AppData/Local/npm-cache", "C:/Windows/Temp"),
    ),
    "trash": ("~/.local/share/Trash", "~/.Trash", "C:/$Recycle.Bin"),
}


class DiskAudit(Params):
    path: str = Field("~", description="The folder to measure.")
    top: int = Field(10, ge=1, le=100, description="How many folders and files to list.")
    older_than_days: int = Field(0, ge=0, le=100_000, description="List only files unchanged for this long.")


def disk_audit(params: DiskAudit, context: Context) -> Result:
    top = existing_folder(context.policy.readable(params.path))
    before = time.time() - params.older_than_days * 86_400 if params.older_than_days else math.inf
    found = survey(top, Wanted(params.top, before, context.policy.secrets), context)
    sizes = found.sizes
    for folder in reversed(sizes):
        if folder != top:
            sizes[os.path.dirname(folder)] += sizes[folder]

    children = (path for path in sizes if path != top and os.path.dirname(path) == top)
    named = ((sizes[path], path) for path in children if not context.policy.secrets.match(path))
    places = {os.path.expanduser(place): kind for kind, places in CLEARABLE.items() for place in places}
    places[f"{folders.home()}/trash"] = "trash"
    known = {os.path.realpath(place): kind for place, kind in places.items() if os.path.isdir(place)}
    lists: dict[str, list[dict[str, Any]]] = {
        "largest_folders": [{"path": path, "bytes": size} for size, path in heapq.nlargest(params.top, named)],
        "largest_files": [{"path": path, "bytes": size} for size, path in found.largest],
        "caches_and_trash": [{"path": p, "bytes": sizes[p], "kind": kind} for p, kind in known.items() if p in sizes],
    }
    lines = []
    for heading, rows in lists.items():
        lines += [f"{heading.replace('_', ' ').capitalize()}:"] if rows else []
        lines += [f"{in_units(row['bytes']):>12}  {row['path']}" for row in rows]
    summary = f"{top} takes {in_units(sizes[top])}, in {plural(found.files, 'file')}."
    if found.unreadable:
        summary += f" {plural(found.unreadable, 'folder')} could not be read."
    facts = {"path": top, "total_bytes": sizes[top], "files": found.files, "unreadable": found.unreadable, **lists}
    return Result(summary, facts, "\n".join(lines))


tool = Tool(
    "disk_audit",
    "Find what takes up disk space in a folder: its largest subfolders and files, and the caches and trash in it.",
    DiskAudit,
    disk_audit,
    untrusted=True,
)
