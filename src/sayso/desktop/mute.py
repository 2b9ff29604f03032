"""Mute is a file in the home, so it outlives Sayso and can be set while none is running."""

from sayso.core import folders
from sayso.desktop import control

FILE = "muted"


def is_muted() -> bool:
    return (folders.home() / FILE).exists()


def store(muted: bool) -> None:
    if muted:
        (folders.made_home() / FILE).touch()
    else:
        (folders.home() / FILE).unlink(missing_ok=True)


def set_muted(muted: bool) -> bool:
    """Store it and tell the running Sayso. Returns whether one is running."""
    try:
        store(muted)
    finally:  # Even with a full disk, the microphone closes.
        running = control.ask({"do": "mute" if muted else "unmute"}) is not None
    return running
