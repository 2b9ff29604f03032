"""Adding programs to the list of those whose recording is not a call."""

import contextlib
from collections.abc import Sequence

from sayso.config import load
from sayso.config.editing import set_key
from sayso.config.loading import from_environment
from sayso.core.errors import BadUsage, SaysoError
from sayso.desktop import control, system
from sayso.desktop.recorders import callers, comparable


def ignore(programs: Sequence[str]) -> None:
    if not all(map(comparable, programs)):
        raise BadUsage("A program's name cannot be empty.")
    if "desktop.ignore" in from_environment():
        raise BadUsage("SAYSO_DESKTOP__IGNORE overrides the config file. Add the program there, or unset it.")
    names = list(load().desktop.ignore)
    for program in programs:
        if comparable(program) not in map(comparable, names):
            names.append(program)
    set_key("desktop.ignore", names)
    control.ask({"do": "reload"})


def program_recording() -> str:
    """The one program that now counts as a call."""
    status = control.ask({"do": "status"})  # A running Sayso knows to leave itself out.
    names: list[str] = status["recording"] if status else _look()
    if not names:
        raise SaysoError("No other program is recording. Name the one to ignore: sayso ignore NAME")
    if len(names) > 1:
        raise BadUsage(f"Several programs are recording: {', '.join(names)}. Name one: sayso ignore NAME")
    return names[0]


def _look() -> list[str]:
    ignored = load().desktop.ignore
    try:
        with contextlib.closing(system.recorder_looks()) as looks:
            return sorted({caller.name for caller in callers(next(looks), ignored)})
    except Exception as error:
        raise SaysoError(f"Cannot see who is recording ({error}). Name the program: sayso ignore NAME") from error
