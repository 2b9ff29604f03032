"""What an agent changed in the copy: as a patch, and as the steps that make the same change in the repository."""

import os
import shutil
import stat
from collections.abc import Iterator
from dataclasses import dataclass

from sayso.core.errors import SaysoError
from sayso.guard import Context, Copy, MakeFolder, Stamp, Step, Trash
from sayso.guard.globs import inside
from sayso.guard.outcomes import plural
from sayso.guard.policy import Policy
from sayso.guard.walking import walk
from sayso.tools._coding.copy import IsolatedCopy
from sayso.tools._coding.git import Git
from sayso.tools._steps import stamp

PATCH = "change.patch"
MAX_CHANGES, MAX_BYTES = 20_000, 256 * 2**20
MAX_NAMED = 5
# What running a project leaves behind, even one with no .gitignore.
_LITTER = frozenset(("__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", "node_modules", ".venv"))


@dataclass(frozen=True)
class Change:
    written: list[str]
    removed: list[str]
    left_out: list[str]  # What the guard lets no tool write.
    ignored: list[str]  # New files that git would ignore.
    diff: str

    @property
    def paths(self) -> list[str]:
        return sorted(self.written + self.removed)

    @property
    def remark(self) -> str:
        reasons = ((self.left_out, "tools may not write"), (self.ignored, "git ignores"))
        return " ".join(
            f"Left out {plural(len(paths), 'file')} that {why}: {first_few(paths)}." for paths, why in reasons if paths
        )


def set_aside(copy: IsolatedCopy, folder: str, context: Context) -> Change:
    """Puts the changed files into `folder`, the old under a/ and the new under b/, where no agent can reach them."""
    now = dict(copy.files())
    changed = {path for path, status in now.items() if not copy.is_unchanged(path, status)}
    new = [path for path in changed - copy.originals.keys() if _LITTER.isdisjoint(path.split("/"))]
    changed &= copy.originals.keys()
    ignored = Git(copy.repository, context).would_ignore(new, copy.folder)
    changed |= {*new} - ignored
    if len(changed) > MAX_CHANGES or sum(now[path].st_size for path in changed) > MAX_BYTES:
        raise SaysoError(f"The change is too large to review: over {MAX_CHANGES:,} files or {MAX_BYTES >> 20} MiB.")
    gone = copy.originals.keys() - now.keys()
    left_out = {path for path in changed | gone if not _may_change(path, copy, context.policy)}
    written, removed = sorted(changed - left_out), sorted(gone - left_out)
    for side in "ab":
        shutil.rmtree(f"{folder}/{side}", ignore_errors=True)
        os.mkdir(f"{folder}/{side}")
    for path in written:
        shutil.copy2(f"{copy.folder}/{path}", _with_folder(f"{folder}/b/{path}"), follow_symlinks=False)
        _keep_permissions(copy, path, f"{folder}/b/{path}")
    for path in copy.originals.keys() & {*written, *removed}:
        _restore(copy, path, _with_folder(f"{folder}/a/{path}"))
    compare = ("--git-dir", os.devnull, "diff", "--no-index", "--no-prefix", "--no-color", "--no-ext-diff")
    git = Git(folder, context)
    with open(os.path.join(folder, PATCH), "wb") as patch:
        # A rename would be written with a/ and b/ in its paths, which `git apply` refuses.
        patch.write(os.fsencode(git(*compare, "--no-textconv", "--binary", "--no-renames", "a", "b", fine=(0, 1))))
    diff = git(*compare, "--no-textconv", "a", "b", fine=(0, 1))
    return Change(written, removed, sorted(left_out), sorted(ignored), os.fsencode(diff).decode(errors="replace"))


def steps(change: Change, copy: IsolatedCopy, folder: str) -> list[Step]:
    """Each expects the user's file as it was when the copy was made."""

    def target(path: str) -> str:
        return os.path.normpath(f"{copy.repository}/{path}")

    emptied = _emptied_folders(change, copy)
    found: list[Step] = [Trash(target(path), stamp(target(path))) for path in sorted(emptied)]
    found += [
        Trash(target(path), copy.originals[path].stamp) for path in change.removed if emptied.isdisjoint(_above(path))
    ]
    needed = sorted({outer for path in change.written for outer in _above(path)})
    found += [MakeFolder(target(path)) for path in needed if path in copy.originals or not os.path.isdir(target(path))]
    for path in change.written:
        source, original = os.path.normpath(f"{folder}/b/{path}"), copy.originals.get(path)
        found.append(Copy(source, target(path), stamp(source), original.stamp if original else None, staged=True))
    return found


def _emptied_folders(change: Change, copy: IsolatedCopy) -> set[str]:
    """The outermost that the agent removed, and in which the user has nothing but the files that go."""
    removed = {os.path.normpath(f"{copy.repository}/{path}"): copy.originals[path].stamp for path in change.removed}
    emptied: set[str] = set()
    for path in sorted({outer for file in change.removed for outer in _above(file)}):
        users = os.path.normpath(f"{copy.repository}/{path}")
        if emptied.isdisjoint(_above(path)) and not _is_folder(f"{copy.folder}/{path}") and _is_folder(users):
            files = (entry.path for entry in walk(users) if not entry.is_dir(follow_symlinks=False))
            if all(removed.get(file) == Stamp.at(file) for file in files):
                emptied.add(path)
    return emptied


def _may_change(path: str, copy: IsolatedCopy, policy: Policy) -> bool:
    target, made = os.path.normpath(f"{copy.repository}/{path}"), f"{copy.folder}/{path}"
    if policy.secrets.match(target) or policy.start_up.match(target) or policy.runnable.match(target):
        return False
    if os.path.islink(made):
        leads_to = os.path.normpath(os.path.join(os.path.dirname(target), os.readlink(made)))
        return inside(leads_to, copy.repository) and not policy.secrets.match(leads_to)
    return copy.left_behind.isdisjoint([path, *_above(path)]) or not os.path.lexists(target)


def _keep_permissions(copy: IsolatedCopy, path: str, new: str) -> None:
    """The copy's were narrowed by the umask."""
    original, mode = copy.originals.get(path), os.lstat(new).st_mode
    if original and stat.S_ISREG(mode) and stat.S_ISREG(original.mode) and not (mode ^ original.mode) & stat.S_IXUSR:
        os.chmod(new, original.mode & 0o777)


def _restore(copy: IsolatedCopy, path: str, to: str) -> None:
    original, users = copy.originals[path], f"{copy.repository}/{path}"
    if original.place is None:
        if Stamp.at(users) == original.stamp:
            shutil.copy(users, to, follow_symlinks=False)
    elif stat.S_ISLNK(original.mode):
        os.symlink(os.fsdecode(copy.recorded(original.place)), to)
    else:
        with open(to, "xb") as file:
            file.write(copy.recorded(original.place))
        os.chmod(to, original.mode & 0o777 | stat.S_IWUSR)


def first_few(paths: list[str]) -> str:
    return ", ".join(paths[:MAX_NAMED]) + (f" and {len(paths) - MAX_NAMED:,} more" if paths[MAX_NAMED:] else "")


def _above(path: str) -> Iterator[str]:
    while path := path.rpartition("/")[0]:
        yield path


def _is_folder(path: str) -> bool:
    return os.path.isdir(path) and not os.path.islink(path)


def _with_folder(path: str) -> str:
    os.makedirs(os.path.dirname(path), exist_ok=True)
    return path
