"""Finding files and folders by name."""

import os
import stat
from contextlib import suppress
from datetime import datetime
from typing import Any

from pydantic import Field

from sayso.guard import Context, Params, Result, Tool
from sayso.guard.outcomes import plural
from sayso.tools._steps import existing_folder

# How long the walk may take. It can end sooner if the system's index has an answer.
WALK_S, WALK_AFTER_INDEX_S = 20, 4
MAX_RANKED = 10_000


class FileSearch(Params):
    query: str = Field(max_length=200, description="Words in the name, in any order. Also `.pdf` or `IMG_*.jpg`.")
    path: str = Field("~", description="The folder to search, with its subfolders.")
    top: int = Field(10, ge=1, le=200, description="How many to return.")


def file_search(params: FileSearch, context: Context) -> Result:
    from sayso.tools._names import Query, find
    from sayso.tools.file_search.indexes import indexed

    query, folder = Query.parse(params.query), existing_folder(context.policy.readable(params.path))
    known = indexed(query, folder, context)
    walked, complete = find(query.any_in, folder, context, WALK_AFTER_INDEX_S if known else WALK_S, MAX_RANKED)
    statuses = {}
    for path in {*known, *walked}:
        with suppress(OSError):
            statuses[path] = os.lstat(path)
    ranked = sorted(statuses, key=lambda path: (query.distance(os.path.basename(path)), -statuses[path].st_mtime, path))
    hits = [_hit(path, statuses[path]) for path in ranked[: params.top]]
    if not (hits or complete):
        return Result(f"Nothing so far, but {folder} is too large to search at once. Ask again to go on.", ok=False)
    return Result(
        f"Found {'' if complete else 'at least '}{plural(len(ranked), 'item')} in {folder}.",
        {"path": folder, "hits": hits, "total": len(ranked), "more": len(ranked) > len(hits) or not complete},
        "\n".join(f"{hit['modified']}  {hit['path']}" for hit in hits),
    )


def _hit(path: str, status: os.stat_result) -> dict[str, Any]:
    modified = datetime.fromtimestamp(max(status.st_mtime, 0)).isoformat(" ", "minutes")
    kind = "folder" if stat.S_ISDIR(status.st_mode) else "file"
    return {"path": path, "kind": kind, "bytes": status.st_size, "modified": modified}


tool = Tool(
    "file_search", "Find files and folders by name: the closest first.", FileSearch, file_search, untrusted=True
)
