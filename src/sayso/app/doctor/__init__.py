"""Checks of the settings and the machine. A check is a function from the settings to its findings."""

from collections.abc import Callable, Iterator

from sayso import config
from sayso.app.doctor import agents, audio, models, safety
from sayso.app.doctor.findings import Finding
from sayso.core import folders
from sayso.core.errors import SaysoError

CHECKS: tuple[Callable[[config.Settings], Iterator[Finding]], ...] = (
    safety.database,
    safety.roots,
    safety.sandbox,
    safety.approvals,
    models.models,
    models.endpoint,
    audio.speaker,
    audio.microphone,
    agents.programs,
    agents.mcp,
)


def examine() -> Iterator[Finding]:
    file = folders.config_file()
    try:
        settings = config.load()
    except (SaysoError, OSError) as error:
        yield Finding("config", "fail", str(error), "Correct that, and run `sayso doctor` again for the other checks.")
        return
    yield Finding("config", "ok", f"{file} is valid." if file.exists() else "There is no file, so the defaults hold.")
    for check in CHECKS:
        try:
            yield from check(settings)
        except (SaysoError, OSError) as error:
            yield Finding(check.__name__, "fail", str(error), "Correct that, and run `sayso doctor` again.")
