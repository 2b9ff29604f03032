"""Starting an agent so that it ends with Sayso and cannot see Sayso's home. All else it sees as the user does."""

import asyncio
import os
import socket
import sys
import tempfile
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager, asynccontextmanager, nullcontext
from pathlib import Path

from sayso.core import folders
from sayso.core.errors import BadUsage
from sayso.core.tasks import beside
from sayso.core.tether import tethered
from sayso.desktop import hatch
from sayso.desktop.autostart import AS_MODULE
from sayso.desktop.control import short_path
from sayso.engines.coding_agents import Agent
from sayso.guard import sandbox

# Other processes go too, because /proc shows each one's environment and its view of the files.
_ALL_BUT_PROCESSES = ("--dev-bind", "/", "/", "--unshare-pid", "--proc", "/proc", "--die-with-parent")


def confined(
    agent: Agent, show: Callable[[str], None], with_recordings: bool
) -> AbstractAsyncContextManager[list[str]]:
    """Gives the words that start the agent's program, for as long as the block lasts."""
    if agent.settings.hide_home:
        if bubblewrap := sandbox.bubblewrap():
            return _without_home(agent.program, bubblewrap, with_recordings)
        show(f"There is no sandbox here, so Sayso's home is not hidden from {agent.title}.")
    return nullcontext(tethered([agent.program]))


@asynccontextmanager
async def _without_home(program: str, bubblewrap: str, with_recordings: bool) -> AsyncIterator[list[str]]:
    home, folder = folders.made_home().resolve(), Path.cwd()
    if folder.is_relative_to(home):
        raise BadUsage(f"An agent cannot work in Sayso's home, {home}. Start it in your project.")
    with tempfile.TemporaryDirectory(prefix="sayso-") as own, socket.socket(socket.AF_UNIX) as listener:
        with short_path(door := Path(own, hatch.NAME)) as path:
            listener.bind(path)
        listener.listen()
        mounts = ["--tmpfs", home, "--ro-bind", door, home / hatch.NAME]
        if with_recordings:
            (recordings := home / "recordings").mkdir(mode=0o700, exist_ok=True)
            mounts += ["--ro-bind", recordings, recordings]
        for linked in (folders.config_file().resolve(), folders.database_file().resolve()):
            if linked.exists() and not linked.is_relative_to(home):
                mounts += ["--ro-bind", os.devnull, linked]
        rights = ["--cap-drop", "CAP_SYS_ADMIN"]  # Or root could unmount the cover.
        words = [bubblewrap, *_ALL_BUT_PROCESSES, *rights, *mounts, "--remount-ro", home, "--chdir", folder, "--"]
        async with beside(_serve_mcp(listener)):
            yield [*map(str, words), program]


async def _serve_mcp(listener: socket.socket) -> None:
    listener.setblocking(False)
    async with asyncio.TaskGroup() as servers:
        while True:
            client, _ = await asyncio.get_running_loop().sock_accept(listener)
            servers.create_task(_serve(client))


async def _serve(client: socket.socket) -> None:
    command = tethered([sys.executable, *AS_MODULE, "mcp"])
    with client:
        client.setblocking(True)
        both, nowhere = client.fileno(), asyncio.subprocess.DEVNULL
        server = await asyncio.create_subprocess_exec(
            *command, stdin=both, stdout=both, stderr=nowhere, start_new_session=True
        )
    try:
        await server.wait()
    finally:
        if server.returncode is None:
            server.terminate()
            await server.wait()
