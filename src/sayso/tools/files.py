"""Everyday work on one file or folder."""

import codecs
import os
import stat
import subprocess
import sys
from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime
from typing import Any, Literal

from pydantic import Field

from sayso.core.errors import BadUsage, Denied, SaysoError
from sayso.guard import Context, Copy, Move, Params, Plan, Result, Stamp, Tier, Tool, Write, disk
from sayso.guard.outcomes import plural
from sayso.guard.plan import describe
from sayso.guard.walking import statuses
from sayso.tools import _steps
from sayso.tools._kinds import kind_of
from sayso.tools._sizes import in_units

MAX_LISTED = 200
MAX_READ = 64 * 1024
MAX_WRITE = 10_000_000
OPENABLE = ("Documents", "Images", "Videos", "Audio")


class Files(Params):
    action: Literal["list", "read", "write", "move", "copy", "trash", "open"] = Field(description="What to do.")
    path: str = Field(description="The file or folder.")
    destination: str | None = Field(None, description="For move and copy: the new path, or a folder to put it in.")
    content: str | None = Field(None, max_length=MAX_WRITE, description="For write: the whole text of the file.")
    offset: int = Field(0, ge=0, lt=2**62, description="For list and read: the `next_offset` of the last answer.")


def files(params: Files, context: Context) -> Result | Plan:
    policy = context.policy
    match params:
        case Files(action="list"):
            return _list(_steps.existing_folder(policy.readable(params.path)), params.offset, context)
        case Files(action="read"):
            return _read(policy.readable(params.path), params.offset)
        case Files(action="write") if params.path.endswith(("/", os.sep)):
            raise BadUsage(f"{params.path} names a folder. Give the name of a file in it.")
        case Files(action="write", content=str(content)):
            return _write(policy.writable(params.path), content)
        case Files(action="move" | "copy", destination=str(destination)):
            steps = _steps.transfer(Move if params.action == "move" else Copy, params.path, destination, policy)
        case Files(action="trash"):
            steps = [_steps.trash(params.path, policy)]
        case Files(action="open"):
            path = _document(params.path, context)
            return Plan(f"Open {path}.", facts={"path": path}, action={"path": path}, folder=path, harmless=True)
        case _:
            raise BadUsage(f"To {params.action}, give {'content' if params.action == 'write' else 'a destination'}.")
    words = describe(steps[-1])
    return Plan(f"{words[0].upper()}{words[1:]}.", steps, {"path": steps[-1].target})


def _list(folder: str, offset: int, context: Context) -> Result:
    held = statuses(folder)
    names = sorted(name for name in held if not context.policy.secrets.match_child(os.path.join(folder, name), name))
    entries, lines = [], []
    for name in names[offset : offset + MAX_LISTED]:
        status = held[name]
        kind = {stat.S_IFDIR: "folder", stat.S_IFLNK: "link"}.get(stat.S_IFMT(status.st_mode), "file")
        modified = datetime.fromtimestamp(max(status.st_mtime, 0)).isoformat(" ", "minutes")
        entries.append({"name": name, "kind": kind, "bytes": status.st_size, "modified": modified})
        lines.append(f"{in_units(status.st_size) if kind == 'file' else kind:>10}  {modified}  {name}")
    facts = {"path": folder, "total": len(names), "entries": entries}
    summary = f"{folder} holds {plural(len(names), 'item')}."
    return _page(summary, facts, "\n".join(lines), offset + MAX_LISTED, len(names))


def _read(path: str, offset: int) -> Result:
    if os.path.isdir(path):
        raise SaysoError(f"{path} is a folder. List it instead.")
    with disk.open_to_read(path) as file:
        size = os.fstat(file.fileno()).st_size
        encoding = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}.get(file.read(2), "utf-8")
        file.seek(offset)
        piece = file.read(MAX_READ)
    decoder = codecs.getincrementaldecoder(encoding)(errors="replace")
    text = decoder.decode(piece, final=len(piece) < MAX_READ).removeprefix("\ufeff")
    if "\0" in text:
        raise SaysoError(f"{path} is not a text file.")
    end = offset + len(piece) - len(decoder.getstate()[0])
    summary = f"Read {path} ({in_units(size)})."
    if "\ufffd" in text:
        summary += " Part of it is not UTF-8, and is shown as \ufffd. Save it as UTF-8 to read it whole."
    return _page(summary, {"path": path, "content": text}, text, end, size)


def _page(summary: str, facts: dict[str, Any], text: str, end: int, total: int) -> Result:
    if end >= total:
        return Result(summary, facts, text)
    return Result(f"{summary} There is more, from offset {end}.", facts | {"next_offset": end}, text)


def _write(path: str, content: str) -> Plan:
    if os.path.lexists(path) and not os.path.isfile(path):
        raise SaysoError(f"{path} is there already, and is not a file.")
    step = Write(path, content, Stamp.at(path))
    summary = f"{'Replace' if step.replaces else 'Write'} {path} ({plural(len(content), 'character')})."
    shown = content if len(content) <= MAX_READ else f"{content[:MAX_READ]}\n..."
    return Plan(summary, [*_steps.make_folders(os.path.dirname(path)), step], {"path": path}, detail=shown)


def _document(path: str, context: Context) -> str:
    """The system would run a program, a script or a folder called X.app, and a browser the scripts in an SVG."""
    path = context.policy.readable(path)
    name = os.path.basename(path)
    if os.path.isdir(path) and not os.path.splitext(name)[1]:
        return path
    if os.path.isfile(path) and kind_of(name) in OPENABLE and not name.lower().endswith(".svg"):
        with disk.open_to_read(path) as file:
            if not file.read(16).startswith((b"#!", b"\x7fELF", b"[Desktop Entry]")):
                return path
    raise Denied(f"{path} is not a document, picture, recording or folder, so opening it could run it.")


def open_document(action: Mapping[str, Any], context: Context) -> Result:
    path = _document(action["path"], context)
    if sys.platform == "win32":
        os.startfile(path)
    else:
        opener, quiet = "open" if sys.platform == "darwin" else "xdg-open", subprocess.DEVNULL
        try:
            # The viewer is the user's from here on, so it outlives the call.
            viewer = subprocess.Popen([opener, path], stdin=quiet, stdout=quiet, stderr=quiet, start_new_session=True)
        except FileNotFoundError:
            raise SaysoError(f"{opener} is not installed. It comes with xdg-utils.") from None
        with suppress(subprocess.TimeoutExpired):
            if viewer.wait(timeout=0.5):
                raise SaysoError(f"No program here could open {path}.")
    return Result(f"Opened {path}.", {"path": path})


tool = Tool(
    "files",
    "List a folder, read or write a text file, move, copy or trash a file or folder, or open a document.",
    Files,
    files,
    Tier.UNDOABLE,
    untrusted=True,
    perform=open_document,
)
