"""`sayso memory`: look at, move and remove what Sayso remembers."""

from __future__ import annotations

import json
import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import IO, TYPE_CHECKING

import click

from sayso.cli.output import json_option, show, warn

if TYPE_CHECKING:
    from sayso.memory.long_term import Memory

# A search first embeds what is new, for at most this long.
CATCH_UP_S = 2
INDEXED_AT_ONCE = 512
BRIEF = 200


@click.group()
def command() -> None:
    """List, search, import, export or forget what Sayso remembers."""


@command.command("list")
@click.option("--limit", type=click.IntRange(1, 10**9), default=20, show_default=True, help="How many, of the latest.")
@click.option("--facts", is_flag=True, help="Only what you asked it to remember.")
@json_option
def list_turns(limit: int, facts: bool, as_json: bool) -> None:
    """Show the latest turns."""
    archive = _memory().archive
    latest = archive.newest(limit, kind="fact") if facts else archive.newest(limit)
    for stored in reversed(latest):
        show(as_json, stored.turn.record(), f"{stored.turn.id}  {stored.turn.line()}")
    if not latest:
        warn("Nothing is stored.")


@command.command(context_settings={"ignore_unknown_options": True})
@click.argument("query", nargs=-1)
@click.option("--top", type=click.IntRange(1, 1000), default=10, show_default=True, help="How many turns to show.")
@json_option
def search(query: tuple[str, ...], top: int, as_json: bool) -> None:
    """Find turns by words, meaning, speaker and date. With no QUERY, each line of standard input is one."""
    memory, deadline = _memory(), time.monotonic() + CATCH_UP_S
    memory.warm_up()
    while memory.meanings.index(64) and time.monotonic() < deadline:
        pass
    if memory.meanings.backlog():
        warn("Some turns can be found only by their words until `sayso memory index` or `sayso talk` has run.")
    for line in [" ".join(query)] if query else click.open_file("-", encoding="utf-8-sig", errors="replace"):
        began = time.perf_counter()
        turns = [hit.stored.turn for hit in memory.search(line.strip(), top)]
        took_ms = round(1000 * (time.perf_counter() - began), 2)
        record = {"query": line.strip(), "hits": [turn.record() for turn in turns], "ms": took_ms}
        show(as_json, record, "\n".join(f"{turn.id}  {turn.line()}" for turn in turns) or "Nothing found.")


@command.command("import")
@click.argument("file", type=click.File("rb"))
@click.option("--index/--no-index", default=True, help="Embed the turns now, or leave that to `sayso talk`.")
@json_option
def import_turns(file: IO[bytes], index: bool, as_json: bool) -> None:
    """Add turns from lines of {"id", "speaker", "text", "time"}. Those already stored are skipped."""
    from sayso.memory import jsonl
    from sayso.memory.archive import BATCH

    memory, turns = _memory(), jsonl.read(file, getattr(file, "name", "standard input"))
    added = 0
    with _progress("Storing", len(turns), "Run the same command again for the rest.") as advance:
        for start in range(0, len(turns), BATCH):
            added += memory.add(batch := turns[start : start + BATCH])
            advance(len(batch))
    skipped = len(turns) - added
    show(as_json, {"imported": added, "skipped": skipped}, f"Imported {added:,}; {skipped:,} already stored.")
    if index:
        _index(memory)


@command.command()
@click.argument("file", type=click.Path(dir_okay=False, allow_dash=True), default="-")
@json_option
def export(file: str, as_json: bool) -> None:
    """Write every turn as JSON Lines, to a new FILE or to standard output."""
    archive = _memory().archive
    archive.size()  # a damaged database fails here, before a file is made
    target = 1 if file == "-" else os.open(file, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
    with open(target, "w", encoding="utf-8", closefd=file != "-") as lines:
        lines.writelines(json.dumps(turn.record(), ensure_ascii=False) + "\n" for turn in archive.everything())
    if file != "-":
        show(as_json, {"file": file, "turns": archive.count()}, f"Wrote {file}.")


@command.command()
@click.argument("what", nargs=-1)
@click.option("--all", "everything", is_flag=True, help="Forget all that is stored.")
@click.option("--execute", "--yes", is_flag=True, help="Do it without asking.")
@json_option
def forget(what: tuple[str, ...], everything: bool, execute: bool, as_json: bool) -> None:
    """Remove a turn by its id, or every turn that has some words. It shows them first; there is no undo."""
    from dataclasses import replace

    from sayso.app.guard import open_guard
    from sayso.cli import guarded

    if not "".join(what).strip() and not everything:
        raise click.UsageError("Give an id or some words, or --all.")
    caller = guarded.terminal_caller(execute=execute, as_json=as_json)
    if not execute and not as_json and sys.stdin.isatty():
        caller = replace(caller, preview=False, approve=guarded.ask)
    outcome = open_guard().call("forget", {"about": " ".join(what), "everything": everything}, caller)
    guarded.report(outcome, as_json)
    sys.exit(outcome.exit_status)


@command.command("index")
@json_option
def index_turns(as_json: bool) -> None:
    """Embed what is still waiting, such as all turns after a change of model."""
    indexed = _index(_memory())
    show(as_json, {"indexed": indexed}, f"Indexed {indexed:,} turns and words.")


def _index(memory: Memory) -> int:
    backlog = memory.meanings.backlog()
    with _progress("Indexing", backlog, "`sayso memory index` or `sayso talk` indexes the rest.") as advance:
        while done := memory.meanings.index(INDEXED_AT_ONCE, threads=os.cpu_count() or 1):
            advance(done)
    return backlog - memory.meanings.backlog()


@contextmanager
def _progress(label: str, total: int, how_to_go_on: str) -> Iterator[Callable[[int], None]]:
    """A bar with the time left, unless the work is brief. If that ends early, it says how much is safe."""
    hidden = total < BRIEF
    with click.progressbar(length=total, label=label, file=sys.stderr, hidden=hidden, show_pos=True) as bar:
        try:
            yield bar.update
        except BaseException:
            warn(f"\n{label} stopped at {bar.pos:,} of {total:,}, and those are kept. {how_to_go_on}")
            raise


def _memory() -> Memory:
    from sayso.cli.running import show_preparation
    from sayso.config.loading import load
    from sayso.memory.long_term import open_memory

    show_preparation()
    return open_memory(load())
