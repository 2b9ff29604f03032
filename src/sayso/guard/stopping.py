"""The KILL file: while it exists no tool starts, and running tools end."""

from pathlib import Path

from sayso.core import folders
from sayso.core.errors import Denied

POLL_S = 0.02
STOPPED = "Sayso's tools are stopped by the KILL file. `sayso stop --clear` lets them run again."


class Interrupted(Denied):
    """Raised inside a running tool by the KILL file or by cancellation."""


def kill_file() -> Path:
    return folders.home() / "KILL"


def stop() -> None:
    folders.made_home()
    kill_file().touch()


def resume() -> None:
    kill_file().unlink(missing_ok=True)
