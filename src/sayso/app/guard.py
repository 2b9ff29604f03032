"""The guard, with the built-in tools."""

from sayso import config
from sayso.guard import Guard
from sayso.tools import Catalogue


def open_guard(settings: config.Settings | None = None) -> Guard:
    return Guard(settings or config.load(), Catalogue())
