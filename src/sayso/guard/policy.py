"""Which paths tools may read and write, and which plans the user has approved in advance."""

import os
import re
import stat
from collections.abc import Callable, Iterator
from functools import cached_property

from sayso.config.guard import GuardSettings
from sayso.core import folders
from sayso.core.errors import BadUsage, Denied, SaysoError
from sayso.guard import protected
from sayso.guard.globs import Globs, inside
from sayso.guard.plan import MAX_STEPS, Convert, Copy, Move, Plan, Step, Trash, Write
from sayso.guard.walking import walk

AnyPath = str | os.PathLike[str]
# The other surrogates stand for the bytes of a name that is not UTF-8.
_NOT_IN_PATHS = re.compile("[\0\ud800-\udc7f\udd00-\udfff]")
# Such a byte as results spell it (see `encodable`), and so as a model gives it back.
_ESCAPED_BYTE = re.compile(r"\\u(dc[89a-f][0-9a-f])")


class Policy:
    def __init__(self, settings: GuardSettings) -> None:
        self._settings = settings

    @cached_property
    def roots(self) -> list[str]:
        return [os.path.realpath(root) for root in self._settings.writable_roots]

    @cached_property
    def secrets(self) -> Globs:
        own = (folders.home(), folders.config_file(), folders.database_file())
        return Globs([*protected.SECRETS, *self._settings.deny], map(str, own))

    @cached_property
    def start_up(self) -> Globs:
        return Globs(protected.START_UP)

    @cached_property
    def runnable(self) -> Globs:
        return Globs(protected.RUNNABLE)

    def readable(self, path: AnyPath, *, follow: bool = True) -> str:
        """The resolved path of something that exists and is not protected."""
        resolved = self.resolve(path, follow=follow)
        try:
            os.lstat(resolved)
        except (FileNotFoundError, NotADirectoryError):
            raise SaysoError(f"{path} does not exist.") from None
        return resolved

    def writable(self, path: AnyPath, *, follow: bool = True) -> str:
        """The resolved path, which need not exist. With `follow=False` a link means itself, not what it points to."""
        resolved = self.resolve(path, follow=follow)
        self._check_writable(resolved)
        return resolved

    def resolve(self, path: AnyPath, *, follow: bool = True) -> str:
        """Expands `~`, `..` and links, and denies a protected path."""
        text = os.fspath(path)
        if not text or _NOT_IN_PATHS.search(text):
            raise BadUsage(f"{text!r} is not a path.")
        text = os.path.expanduser(text)
        if not os.path.isabs(text) and working_folder() is None:
            raise SaysoError(
                f"The folder that Sayso was started in has been deleted, so give a full path for {text!r}."
            )
        if _ESCAPED_BYTE.search(text) and not os.path.lexists(text):
            text = _ESCAPED_BYTE.sub(lambda found: chr(int(found[1], 16)), text)
        folder, name = os.path.split(text.rstrip(os.sep) or text)
        whole = follow or name in ("", ".", "..")
        resolved = os.path.realpath(text) if whole else os.path.join(os.path.realpath(folder), name)
        if os.name == "nt" and ":" in os.path.splitdrive(resolved)[1]:
            raise Denied(f"{text} names an alternate data stream.")
        self._check_readable(os.path.abspath(text))
        self._check_readable(resolved)
        return self._spelled_as_root(resolved)

    def protects(self, entry: os.DirEntry[str]) -> bool:
        """For walking down from a readable folder: whether to skip this entry, and all that is under it."""
        return self.secrets.match_child(entry.path, entry.name)

    def secrets_under(self, folder: str, keep_going: Callable[[], None]) -> Iterator[str]:
        for entry in walk(folder, lambda inner: not self.protects(inner)):
            keep_going()
            if self.protects(entry):
                yield entry.path

    def root_of(self, path: str) -> str | None:
        return min((root for root in self.roots if inside(path, root)), key=len, default=None)

    def check(self, plan: Plan, keep_going: Callable[[], None]) -> None:
        """The last word on a plan, whatever the tool that made it has checked."""
        if len(plan.steps) > MAX_STEPS:
            raise SaysoError(f"That is more than {MAX_STEPS:,} changes. Take one subfolder at a time.")
        cleared: set[str] = set()
        for step in plan.steps:
            keep_going()
            for path in _changed_by(step):
                self._check_changeable(path, cleared)
            if isinstance(step, Copy | Convert):
                self._check_readable(step.source)
            self._check_contents(step)
            self._check_makes_no_program(step)

    def approves(self, tool: str, plan: Plan) -> bool:
        """Whether a standing approval covers the plan."""
        rules = [rule for rule in self._settings.approvals if rule.tool == tool]
        if any(rule.folder is None for rule in rules):
            return True
        if not rules or (plan.action is not None and plan.folder is None):
            return False
        approved = [os.path.realpath(rule.folder) for rule in rules if rule.folder]
        paths = [path for step in plan.steps for path in _changed_by(step)] + ([plan.folder] if plan.folder else [])
        return all(any(inside(path, folder) for folder in approved) for path in paths)

    def _spelled_as_root(self, path: str) -> str:
        """Where the file system ignores case, ~/downloads is inside ~/Downloads."""
        for root in self.roots:
            start = path[: len(root)]
            alike = start != root and inside(path.lower(), root.lower())
            if alike and os.path.exists(start) and os.path.exists(root) and os.path.samefile(start, root):
                return root + path[len(root) :]
        return path

    def _check_readable(self, path: str) -> None:
        if self.secrets.match(path):
            raise Denied(f"{path} is protected: tools may neither read nor change it.")

    def _check_writable(self, path: str) -> None:
        self._check_readable(path)
        if self.root_of(path) is None:
            roots = ", ".join(self.roots) or "none"
            raise Denied(f"{path} is outside the folders that tools may change (guard.writable_roots: {roots}).")
        if self.start_up.match(path):
            raise Denied(f"{path} is a place for programs and start-up files, which tools may not change.")

    def _check_changeable(self, path: str, cleared: set[str]) -> None:
        folder, _, name = path.rpartition(os.sep)
        usual = folder in cleared and name not in ("", ".", "..")
        if usual and not (self.secrets.match_child(path, name) or self.start_up.match_child(path, name)):
            return
        if path != os.path.abspath(path):
            raise Denied(f"{path} is not a resolved path.")
        self._check_writable(path)
        if self.root_of(folder):
            cleared.add(folder)

    def _check_contents(self, step: Step) -> None:
        """A folder that moves takes its contents along, out of or into the reach of a glob."""
        if isinstance(step, Move | Copy | Trash):
            source = step.target if isinstance(step, Trash) else step.source
            if not stat.S_ISDIR(_mode(source)):
                return
            if not isinstance(step, Copy) and any(inside(root, source) for root in self.roots):
                raise Denied(f"{source} is or holds a writable root, which stays where it is.")
            if any(self.start_up.lie_under(path) for path in _changed_by(step)):
                raise Denied(f"{step.target} holds a place for start-up files, which tools may not change.")
            for entry in walk(source):
                landing = step.target + entry.path[len(source) :]
                if self.protects(entry) or self.secrets.match_child(landing, entry.name):
                    raise Denied(f"{source} holds {entry.path}, which is protected.")
                if self.runnable.match_child(landing, entry.name) and self._becomes_runnable(entry.path, landing):
                    raise Denied(_WOULD_RUN.format(landing))

    def _check_makes_no_program(self, step: Step) -> None:
        match step:
            case Move() | Copy():  # The file keeps its own permissions, so it cannot take over an executable's.
                runs = self._becomes_runnable(step.source, step.target)
            case Write() | Convert():
                runs = self.runnable.match(step.target) or _is_executable(step.target)
            case _:
                runs = False
        if runs:
            raise Denied(_WOULD_RUN.format(step.target))

    def _becomes_runnable(self, source: str, target: str) -> bool:
        """A hook may be copied as the same hook, and a program renamed."""
        if (after := self.runnable.matched_part(target)) is None:
            return False
        before = self.runnable.matched_part(source) or ""
        suffix = os.path.splitext(after)[1][1:]
        return before != after and not (
            suffix in protected.PROGRAM_SUFFIXES and before.endswith(f".{suffix}") and after.count("/") == 1
        )


_WOULD_RUN = "{} would be run as a program or a hook, so tools may not write it."


def working_folder() -> str | None:
    """None if it has been deleted."""
    try:
        return os.getcwd()
    except FileNotFoundError:
        return None


def _changed_by(step: Step) -> tuple[str, ...]:
    return (step.source, step.target) if isinstance(step, Move) else (step.target,)


def _mode(path: str) -> int:
    try:
        return os.lstat(path).st_mode
    except OSError:
        return 0


def _is_executable(path: str) -> bool:
    # FAT and NTFS drives mark every file as executable.
    mode = _mode(path)
    return stat.S_ISREG(mode) and bool(mode & 0o111) and not path.lower().endswith((".txt", ".md", ".csv"))
