"""From what follows `--agent` to a mind."""

from collections.abc import Callable
from contextlib import AbstractAsyncContextManager
from pathlib import PurePath

from sayso.bridges.bridge import open_bridge
from sayso.bridges.dialects import DIALECTS
from sayso.bridges.typist import open_typist
from sayso.config import Settings
from sayso.core.errors import BadUsage
from sayso.engines.coding_agents import KNOWN, find_agent
from sayso.mind.turn import Mind


def open_agent(
    name: str, settings: Settings, show: Callable[[str], None], with_audio_path: bool = False
) -> AbstractAsyncContextManager[Mind]:
    """A wrong name or a missing agent raises at once, before any model is fetched."""
    kind, colon, pane = name.strip().partition(":")
    if kind.lower() == "tmux":
        own = [PurePath(agent.command[0]).stem for agent in settings.coding.agents.values() if agent.command]
        programs = list(dict.fromkeys([*KNOWN, *settings.coding.agents, *own]))
        return open_typist(pane, programs, settings.language, show, with_audio_path)
    if colon or kind.lower() not in DIALECTS:
        raise BadUsage(f"Sayso cannot talk to {name!r}. Use {', '.join(DIALECTS)}, or tmux:PANE for any other agent.")
    return open_bridge(find_agent(kind.lower(), settings.coding), settings.language, show, with_audio_path)
