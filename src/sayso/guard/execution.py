"""Carrying out a plan's file steps: prepare a batch in the trash, journal it, then rename it into place."""

import os
import shutil
import time
from collections import deque
from contextlib import suppress
from functools import partial
from typing import Any

from sayso.core import full_disk
from sayso.core.errors import Denied, SaysoError
from sayso.guard import copying, disk
from sayso.guard.context import Context
from sayso.guard.disk import Conflict
from sayso.guard.journal import Entry, Journal
from sayso.guard.outcomes import LISTED_STEPS, plural
from sayso.guard.plan import Convert, Copy, MakeFolder, Move, Plan, Stamp, Step, Trash, Write, count, describe
from sayso.guard.tool import Result, Tool
from sayso.guard.trash import TrashFolders
from sayso.store.database import Unwritable

# One flush of the journal serves a batch. A small one is also quick to drop when the run is stopped.
BATCH_STEPS = 500
BATCH_S = 0.5
_DEEDS = {
    "move": ("moved {}", "item"),
    "copy": ("copied {}", "item"),
    "write": ("wrote {}", "file"),
    "convert": ("converted {}", "file"),
    "trash": ("put {} in the trash", "item"),
    "make_folder": ("made {}", "folder"),
}


def carry_out(plan: Plan, tool: Tool[Any], journal: Journal, context: Context) -> Result:
    if plan.on_conflict and (conflicts := _changed_targets(plan)):
        more = f" (and {len(conflicts) - 1:,} more)" if conflicts[1:] else ""
        summary = f"Conflict: {conflicts[0]}{more} has changed meanwhile, so nothing was applied.\n{plan.on_conflict}"
        return Result(summary, {**plan.facts, "conflicts": conflicts}, ok=False)
    execution = _Execution(plan, tool, journal, context)
    try:
        execution.run()
    finally:
        if not journal.has(context.run.id):
            journal.remove_unused_trash(context.run.id)
    counts, problems = count(execution.done), execution.problems
    deeds = [words.format(plural(counts[kind], noun)) for kind, (words, noun) in _DEEDS.items() if kind in counts]
    counted = f"{(', '.join(deeds) or 'nothing was changed').capitalize()}."
    failed = len(plan.steps) - len(execution.done)
    summary = f"{counted if failed else plan.when_done or counted} {plan.remark}".strip()
    if failed:
        summary += f" {failed:,} of {plural(len(plan.steps), 'step')} not done. {problems[-1]}"
        summary += f"\n{plan.on_conflict}" if plan.on_conflict else ""
    facts = {**plan.facts, "counts": counts, "failed": failed, "problems": problems[-LISTED_STEPS:]}
    return Result(summary, facts, "\n".join(problems[-LISTED_STEPS:-1]), ok=not failed)


def _changed_targets(plan: Plan) -> list[str]:
    def as_planned(step: Step) -> bool:
        if isinstance(step, Trash):
            return Stamp.at(step.target) == step.stamp
        if step.target in vacated or (isinstance(step, MakeFolder) and os.path.isdir(step.target)):
            return True
        return Stamp.at(step.target) == getattr(step, "replaces", None)

    vacated = {step.target for step in plan.steps if isinstance(step, Trash)}
    return [step.target for step in plan.steps if not as_planned(step)]


class _Execution:
    def __init__(self, plan: Plan, tool: Tool[Any], journal: Journal, context: Context) -> None:
        self.done: list[Step] = []
        self.problems: list[str] = []
        self._pending = deque(plan.steps)
        self._total = len(plan.steps)
        self._tool, self._journal, self._context = tool, journal, context
        self._trash = TrashFolders(context.run.id, context.policy, partial(journal.record_trash, context.run.id))
        self._prepared: list[str] = []

    def run(self) -> None:
        while self._pending:
            try:
                self._commit(self._prepare_batch())
            except Unwritable as error:
                self.problems.append(str(error))
                return
            finally:
                self._drop_unplaced()

    def _prepare_batch(self) -> list[tuple[Step, list[Entry]]]:
        batch: list[tuple[Step, list[Entry]]] = []
        deadline = time.monotonic() + BATCH_S
        while self._pending and len(batch) < BATCH_STEPS and time.monotonic() < deadline:
            self._context.progress(self._total - len(self._pending), self._total, "Making the changes")
            step = self._pending.popleft()
            try:
                batch.append((step, self._prepare(step)))
            except (Denied, Unwritable):
                raise
            except (SaysoError, OSError) as error:
                self._fail(step, error)
                self._drop_unplaced(keep={entry.source for _, entries in batch for entry in entries})
            if step.target in self._context.policy.roots:
                break  # A new root must exist before the trash that serves it can go inside.
        return batch

    def _commit(self, batch: list[tuple[Step, list[Entry]]]) -> None:
        ids = iter(self._journal.record(self._context.run.id, [entry for _, entries in batch for entry in entries]))
        not_made: list[int] = []
        try:
            for step, entries in batch:
                self._context.check()
                own = [next(ids) for _ in entries]
                made: list[Entry] = []
                try:
                    _apply(step, entries, made)
                    self.done.append(step)
                except (Conflict, OSError) as error:
                    self._fail(step, error)
                not_made += own[len(made) :]
        finally:
            self._journal.forget([*not_made, *ids])

    def _prepare(self, step: Step) -> list[Entry]:
        """The renames that make the step. Nothing outside the trash changes yet."""
        if isinstance(step, MakeFolder):
            return [Entry("folder", "", step.target, Stamp(0, 0, 0))]
        if isinstance(step, Trash):
            return [self._removal(step.target, step.stamp)]
        replaces = None if isinstance(step, Convert) else step.replaces
        making_room = [self._removal(step.target, replaces)] if replaces else []
        if not isinstance(step, Move):
            return [*making_room, self._new_file(step)]
        if self._trash.volume_of(step.source) != self._trash.volume_of(step.target):
            return [*making_room, self._new_file(step), self._removal(step.source, step.stamp)]
        if step.source.casefold() == step.target.casefold():
            # Where case is ignored the two names are one, so go by way of a third.
            away = self._removal(step.source, step.stamp)
            return [*making_room, away, Entry("rename", away.target, step.target, step.stamp)]
        return [*making_room, Entry("rename", step.source, step.target, step.stamp)]

    def _removal(self, path: str, stamp: Stamp) -> Entry:
        return Entry("rename", path, self._trash.place_for(path), stamp)

    def _new_file(self, step: Move | Copy | Write | Convert) -> Entry:
        draft = self._trash.place_for(step.target)
        self._prepared.append(draft)
        if isinstance(step, Write):
            _write(step, draft)
        else:
            _expect(step.source, step.stamp)
            if not isinstance(step, Convert):
                moves = isinstance(step, Move)
                displaces = moves or step.replaces is not None
                copying.copy(step.source, draft, self._context.check, durable=displaces, with_tags=moves)
            elif self._tool.convert:
                self._tool.convert(step, draft, self._context)
            _expect(step.source, step.stamp)
        if (stamp := Stamp.at(draft)) is None:
            raise Conflict(f"Nothing was produced for {step.target}.")
        return Entry("arrive" if isinstance(step, Move) else "create", draft, step.target, stamp)

    def _fail(self, step: Step, error: Exception) -> None:
        if isinstance(error, OSError):
            self.problems.append(f"Could not {describe(step)}: {error.strerror}.")
            if error.errno in full_disk.ERRORS:
                self._pending.clear()
        else:
            self.problems.append(str(error))

    def _drop_unplaced(self, keep: set[str] | None = None) -> None:
        """Drafts are Sayso's own work, so these alone are deleted outright."""
        for draft in self._prepared:
            if draft not in (keep or ()) and os.path.lexists(draft):
                shutil.rmtree(draft, ignore_errors=True)
                with suppress(OSError):
                    os.unlink(draft)
        self._prepared = [draft for draft in self._prepared if draft in (keep or ())]


def _apply(step: Step, entries: list[Entry], made: list[Entry]) -> None:
    """All of a step or none of it. `made` holds the entries that stand at the end, even if it raises."""
    if isinstance(step, MakeFolder):
        if not os.path.isdir(step.target):
            disk.make_folder(step.target, step.mode)
            made += entries
        return
    try:
        for entry in entries:
            _expect(entry.source, entry.stamp)
            disk.rename(entry.source, entry.target)
            made.append(entry)
    except BaseException:
        while made:
            disk.rename(made[-1].target, made[-1].source)
            made.pop()
        raise


def _expect(path: str, stamp: Stamp) -> None:
    if Stamp.at(path) != stamp:
        raise Conflict(f"{path} has changed since the plan was made, so it was left alone.")


def _write(step: Write, draft: str) -> None:
    with disk.create(draft, 0o666) as file:
        file.write(step.text.encode("utf-8", "surrogateescape"))
        file.flush()
        os.fsync(file.fileno())
    if step.replaces:
        with suppress(PermissionError):  # FAT has no permissions.
            shutil.copymode(step.target, draft)
