"""Bringing a backup folder up to date with its source."""

import os
import stat
from collections import Counter

from pydantic import Field

from sayso.core.errors import BadUsage, Denied, SaysoError
from sayso.guard import Context, Copy, MakeFolder, Params, Plan, Stamp, Step, Tier, Tool, Trash, disk
from sayso.guard.globs import inside
from sayso.guard.outcomes import plural
from sayso.guard.protected import TRASH_NAME
from sayso.guard.walking import statuses
from sayso.tools._sizes import in_units
from sayso.tools._steps import existing_folder, folded, make_folders, stamp

# A drive's own folders, which users can neither read nor remove.
DRIVE_FOLDERS = frozenset(
    {"lost+found", "System Volume Information", "$RECYCLE.BIN", ".Trashes", ".Spotlight-V100", TRASH_NAME}
)
# How finely NTFS, exFAT, HFS+ and FAT keep a file's time.
TIME_GRAINS_NS = (100, 10**7, 10**9, 2 * 10**9)


class Backup(Params):
    source: str = Field(description="The folder to back up.")
    destination: str = Field(description="The folder that gets its contents.")
    mirror: bool = Field(False, description="Also put in the trash what the source no longer has.")
    checksum: bool = Field(False, description="Find changes by reading every file, not by size and time.")


def backup_sync(params: Backup, context: Context) -> Plan:
    source = existing_folder(context.policy.readable(params.source))
    destination = context.policy.writable(params.destination)
    if inside(source, destination) or inside(destination, source):
        raise BadUsage("The source and the destination must not be one inside the other.")
    comparison = _Comparison(params, context, make_folders(destination))
    comparison.compare(source, destination)
    steps, tally = comparison.steps, comparison.tally
    if params.mirror and not tally["copied"] + tally["unchanged"]:
        raise Denied(f"{source} has no files, so a mirror would empty the backup. Is its drive connected?")

    summary = f"Copy {plural(tally['copied'], 'file')} ({in_units(tally['bytes'])}) to {destination}"
    summary += f", and put {plural(tally['removed'], 'item')} there in the trash." if tally["removed"] else "."
    skipped = [f"{plural(tally[kind], f'{kind} item')} skipped." for kind in ("protected", "special") if tally[kind]]
    facts = {name: tally[name] for name in ("unchanged", "bytes", "protected", "special")}
    return Plan(
        summary if steps else f"{destination} is up to date ({plural(tally['unchanged'], 'file')}).",
        steps,
        {"source": source, "destination": destination, **facts},
        remark=" ".join(skipped),
    )


class _Comparison:
    def __init__(self, params: Backup, context: Context, first_steps: list[Step]) -> None:
        self.steps = first_steps
        self.tally: Counter[str] = Counter()
        self._params, self._context = params, context
        self._is_secret = context.policy.secrets.match_child
        self._pending: list[tuple[str, str, bool]] = []

    def compare(self, source: str, destination: str) -> None:
        self._pending.append((source, destination, not self.steps))
        while self._pending:
            self._context.progress(self.tally["copied"] + self.tally["unchanged"], None, "Comparing files")
            self._compare_folder(*self._pending.pop())

    def _compare_folder(self, source: str, destination: str, exists: bool) -> None:
        # An unreadable folder is an error: taken for empty, its backup would be mirrored away.
        originals, copies = statuses(source), statuses(destination) if exists else {}
        source, destination, unchanged = os.path.join(source, ""), os.path.join(destination, ""), 0
        spelled = _other_spellings(originals, copies, destination)
        if self._params.mirror:
            for name in sorted(copies.keys() - originals.keys() - DRIVE_FOLDERS - {*spelled.values()}):
                self._remove(destination + name)
        quick = not self._params.checksum
        for name, original in originals.items():
            if self._is_secret(source + name, name):
                self.tally["protected"] += 1
                continue
            copy = copies.get(name)
            # Nearly every file of nearly every backup takes this short way.
            alike = copy and copy.st_mtime_ns == original.st_mtime_ns and copy.st_size == original.st_size
            if copy and alike and quick and stat.S_ISREG(original.st_mode) and stat.S_ISREG(copy.st_mode):
                unchanged += 1
            elif name not in DRIVE_FOLDERS:
                there = spelled.get(name, name)
                self._compare_entry(source + name, original, destination + there, copies.get(there))
        self.tally["unchanged"] += unchanged

    def _compare_entry(self, source: str, original: os.stat_result, target: str, copy: os.stat_result | None) -> None:
        kind = stat.S_IFMT(original.st_mode)
        if kind not in (stat.S_IFREG, stat.S_IFLNK, stat.S_IFDIR):
            self.tally["special"] += 1
            return
        if copy and stat.S_IFMT(copy.st_mode) != kind:
            self._remove(target)
            copy = None
        if kind == stat.S_IFDIR:
            self.steps += [] if copy else [MakeFolder(target, stat.S_IMODE(original.st_mode) | 0o700)]
            self._pending.append((source, target, copy is not None))
        elif copy and self._same(source, original, target, copy):
            self.tally["unchanged"] += 1
        else:
            self.steps.append(Copy(source, target, Stamp.of(original), Stamp.of(copy) if copy else None))
            self.tally["copied"] += 1
            self.tally["bytes"] += original.st_size

    def _same(self, source: str, original: os.stat_result, target: str, copy: os.stat_result) -> bool:
        if stat.S_ISLNK(original.st_mode):
            return os.readlink(source) == os.readlink(target)
        if original.st_size != copy.st_size:
            return False
        if not self._params.checksum:
            gap = abs(original.st_mtime_ns - copy.st_mtime_ns)
            if not any(gap < grain and copy.st_mtime_ns % grain == 0 for grain in TIME_GRAINS_NS):
                return False
            if gap != 10**9:  # Exactly a second may be FAT's rounding, or an edit.
                return True
        from sayso.guard.copying import checksum

        with disk.open_to_read(source) as one, disk.open_to_read(target) as other:
            return checksum(one, self._context.check) == checksum(other, self._context.check)

    def _remove(self, path: str) -> None:
        """Of a folder that holds a protected file, only the rest goes."""
        if self._is_secret(path, os.path.basename(path)):
            self.tally["protected"] += 1
        elif not os.path.islink(path) and any(self._context.policy.secrets_under(path, self._context.check)):
            for name in sorted(os.listdir(path)):
                self._remove(os.path.join(path, name))
        else:
            self.steps.append(Trash(path, stamp(path)))
            self.tally["removed"] += 1


def _other_spellings(
    originals: dict[str, os.stat_result], copies: dict[str, os.stat_result], destination: str
) -> dict[str, str]:
    """The names under which a destination that ignores case or accents' encoding already holds some originals."""
    missing = originals.keys() - copies.keys()
    alike = {folded(name): name for name in copies} if missing else {}
    spelled = {}
    for name in missing:
        if (other := alike.get(folded(name))) and os.path.lexists(destination + name):
            if other in originals:
                raise SaysoError(f"{destination} cannot hold both {name} and {other}: its drive ignores case.")
            spelled[name] = other
    return spelled


tool = Tool(
    "backup_sync",
    "Back up a folder: copy what is new or changed, and verify each copy by its checksum.",
    Backup,
    backup_sync,
    Tier.UNDOABLE,
    untrusted=True,
)
