"""The KILL file: while it exists no tool starts, and running tools end."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

from sayso.core import folders
from sayso.core.errors import Denied

POLL_S = 0.02
STOPPED = "Sayso's tools are stopped by the KILL file. `sayso stop --clear` lets them run again."
_check: ContextVar[Callable[[], None]] = ContextVar("check", default=lambda: None)


class Interrupted(Denied):
    """Raised inside a running tool by the KILL file or by cancellation."""


@contextmanager
def checked_by(check: Callable[[], None]) -> Iterator[None]:
    """For slow work that is handed no context, such as starting the server whose tool is being looked up."""
    token = _check.set(check)
    try:
        yield
    finally:
        _check.reset(token)


def check() -> None:
    """Raises if the call that this thread is working for must end."""
    _check.get()()


def kill_file() -> Path:
    return folders.home() / "KILL"


def stop() -> None:
    folders.made_home()
    kill_file().touch()


def resume() -> None:
    kill_file().unlink(missing_ok=True)
