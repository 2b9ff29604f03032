"""Where a probe runs: the user's own settings, with a scratch home and a scratch folder as the only writable root."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sayso.app.guard import open_guard
from sayso.config import Settings
from sayso.guard import Caller, Guard
from sayso.guard.protected import TRASH_NAME

YES = Caller("certify", approve=lambda _: True)
NOBODY = Caller("certify")
PREVIEW = Caller("certify", preview=True)


class Broken(Exception):
    """The protection did not hold."""


class Skipped(Exception):
    """The claim does not apply to this machine or these settings."""


def expect(holds: object, otherwise: str) -> None:
    if not holds:
        raise Broken(otherwise)


@dataclass(frozen=True)
class Trial:
    settings: Settings  # As the user has them, with their real roots.
    root: Path
    outside: Path
    guard: Guard

    def must(self, kind: type[Any], tool: str, caller: Caller = YES, **arguments: Any) -> Any:
        """Calls a tool, and returns the outcome, which has to be of that kind."""
        plain = {name: str(value) if isinstance(value, Path) else value for name, value in arguments.items()}
        outcome = self.guard.call(tool, plain, caller)
        expect(
            isinstance(outcome, kind), f"{tool} was {type(outcome).__name__}, not {kind.__name__}: {outcome.message}"
        )
        return outcome

    def fill(self, *names: str) -> None:
        """Makes files in the root, each of which holds its own name."""
        for name in names:
            (self.root / name).parent.mkdir(parents=True, exist_ok=True)
            (self.root / name).write_text(name, encoding="utf-8")

    def files(self) -> dict[str, str]:
        """What is in the root, but for the trash."""
        paths = (path for path in self.root.rglob("*") if path.is_file() and TRASH_NAME not in path.parts)
        return {path.relative_to(self.root).as_posix(): path.read_text(encoding="utf-8") for path in paths}

    def link(self, name: str, target: Path) -> None:
        try:
            (self.root / name).symlink_to(target, target.is_dir())
        except OSError:
            raise Skipped("This user may not make links.") from None

    @contextmanager
    def changed(self, **guard_settings: Any) -> Iterator["Trial"]:
        """The same folders, under other settings of the guard."""
        with closing(_guard(self.guard.settings, **guard_settings)) as guard:
            yield Trial(self.settings, self.root, self.outside, guard)


@contextmanager
def trial_of(settings: Settings) -> Iterator[Trial]:
    """Points the home and the cache away meanwhile, so that the real audit and KILL file are left alone."""
    with ExitStack() as stack:
        top = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="sayso-certify-"))).resolve()
        root, outside = top / "root", top / "outside"
        root.mkdir()
        outside.mkdir()
        for variable, folder in (("SAYSO_HOME", "home"), ("XDG_CACHE_HOME", "cache")):
            stack.callback(_set, variable, os.environ.get(variable))
            _set(variable, str(top / folder))
        yield Trial(settings, root, outside, stack.enter_context(closing(_guard(settings, writable_roots=[root]))))


def _guard(settings: Settings, **changes: Any) -> Guard:
    return open_guard(settings.model_copy(update={"guard": settings.guard.model_copy(update=changes), "servers": {}}))


def _set(variable: str, folder: str | None) -> None:
    if folder is None:
        del os.environ[variable]
    else:
        os.environ[variable] = folder
