"""The guard, with the built-in tools and those of the MCP servers in the config."""

from collections.abc import Callable

from sayso import config
from sayso.guard import Guard
from sayso.tools import Catalogue
from sayso.tools._servers import WithServers


def open_guard(settings: config.Settings | None = None, in_private: Callable[[], bool] | None = None) -> Guard:
    settings = settings or config.load()
    return Guard(settings, WithServers(Catalogue(), settings.servers), in_private)
