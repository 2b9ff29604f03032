"""A coding agent as a child process that reads and writes JSON Lines."""

import asyncio
import itertools
import json
import os
import re
import tempfile
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager, suppress
from typing import IO, Any

from sayso import users_environment
from sayso.core.errors import SaysoError
from sayso.core.tether import descendants, kill_all
from sayso.engines.coding_agents import Agent

Message = dict[str, Any]
LONGEST_LINE = 64 * 1024 * 1024
GOODBYE_S = 1.5
_WITHHELD = re.compile("^SAYSO_|(?:^|_)(?:API)?KEY(?:_|$)|TOKEN|SECRET|PASSWORD", re.IGNORECASE)


class Wire:
    def __init__(self, agent: Agent, process: asyncio.subprocess.Process, errors: IO[bytes]) -> None:
        assert process.stdin and process.stdout
        self.agent = agent
        self._process, self._input, self._output, self._errors = process, process.stdin, process.stdout, errors
        self._ids = itertools.count(1)

    def send(self, message: Message) -> None:
        self._input.write(json.dumps(message).encode() + b"\n")

    async def receive(self) -> Message:
        """Raises, with the agent's last words, once it has exited."""
        try:
            while line := await self._output.readline():
                with suppress(ValueError):  # a plug-in's stray print
                    if isinstance(message := json.loads(line), dict):
                        return message
        except ValueError:
            raise SaysoError(f"{self.agent.title} sent a message of over {LONGEST_LINE >> 20} MB.") from None
        raise await self._last_words()

    async def receive_whole(self) -> Message:
        """All its output as one message, for a command that prints a document and exits."""
        with suppress(ValueError):
            return dict(json.loads(await self._output.read()))
        raise await self._last_words()

    async def _last_words(self) -> SaysoError:
        status = await self._process.wait()
        self._errors.seek(max(0, self._errors.seek(0, os.SEEK_END) - 2000))
        return self.agent.failure(f"{self._errors.read().decode(errors='replace')} (It exited with status {status}.)")

    # JSON-RPC, for the agents that speak it.

    def notify(self, method: str, **params: object) -> None:
        self.send({"jsonrpc": "2.0", "method": method, "params": params})

    def request(self, method: str, **params: object) -> int:
        self.send({"jsonrpc": "2.0", "id": (number := next(self._ids)), "method": method, "params": params})
        return number

    def respond(self, request: object, **result: object) -> None:
        self.send({"jsonrpc": "2.0", "id": request, "result": result})

    def refuse(self, request: object) -> None:
        self.send({"jsonrpc": "2.0", "id": request, "error": {"code": -32601, "message": "Method not found"}})

    async def call(self, method: str, **params: object) -> Any:
        """For the greeting only: it passes over all else that the agent sends meanwhile."""
        number = self.request(method, **params)
        while True:
            match await self.receive():
                case {"id": answered, "result": result} if answered == number:
                    return result
                case {"id": answered, "error": {"message": reason}} if answered == number:
                    raise self.agent.failure(reason)


@asynccontextmanager
async def open_wire(agent: Agent, command: Sequence[str], variables: Mapping[str, str] = {}) -> AsyncIterator[Wire]:
    """The agent works in the current folder. It ends with the block, along with all that it started."""
    # The user's own, since it is their toolchain that the agent runs, but with no secret except the agent's.
    environment = {name: value for name, value in users_environment().items() if not _WITHHELD.search(name)}
    with tempfile.TemporaryFile() as errors:
        process = await asyncio.create_subprocess_exec(
            *command,
            stdin=asyncio.subprocess.PIPE,
            stdout=asyncio.subprocess.PIPE,
            stderr=errors,
            env={**environment, **agent.variables(), **variables},
            limit=LONGEST_LINE,
            start_new_session=True,
        )
        try:
            yield Wire(agent, process, errors)
        finally:
            await _end(process)


async def _end(process: asyncio.subprocess.Process) -> None:
    """The end of its input asks it to save its session and leave."""
    assert process.stdin
    # On macOS and Windows its tether loses sight of orphans, and on Windows `terminate` gives it no time to act.
    family = descendants(process.pid) if process.returncode is None else []
    process.stdin.close()
    ended = asyncio.ensure_future(process.wait())
    try:
        try:
            await asyncio.wait([ended], timeout=GOODBYE_S)
        finally:
            if process.returncode is None:
                process.terminate()
        await asyncio.wait([ended], timeout=GOODBYE_S)
    finally:
        kill_all(family)
