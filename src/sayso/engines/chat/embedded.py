"""The embedded model: llama.cpp in a child process that is started, watched and ended here."""

import asyncio
import json
import logging
import os
import secrets
import sys
import tempfile
from asyncio.subprocess import PIPE, Process
from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing, suppress
from pathlib import Path
from time import monotonic

from sayso.engines.chat.catalogue import Machine
from sayso.engines.chat.endpoint import Endpoint
from sayso.engines.chat.openai_compatible import OpenAICompatible
from sayso.engines.chat.protocol import MAX_TOKENS, ChatFailed, Message, Piece, Schema, ToolOffer, Traits

log = logging.getLogger(__name__)

SMALL_BYTES = 10**9
# A child that died younger than this is started again by the next request, so that a crash cannot loop.
SHORT_LIFE_S = 30
# OpenMP threads spin while they wait for one that has lost its core. Long spins collapse under load; none is slow.
SHORT_SPINS = {"GOMP_SPINCOUNT": "300"}


class Embedded:
    def __init__(self, model: Path, machine: Machine, timeout_s: float) -> None:
        self.name = model.stem
        # A modest machine would take half a minute to read a list of tools.
        self.traits = Traits(shares_cores=True, small=machine.modest or model.stat().st_size < SMALL_BYTES)
        self._timeout_s = timeout_s
        self._settings = {
            "model": str(model),
            "key": secrets.token_urlsafe(),
            "threads": threads_for(machine.cores),
            "context": 4096 if self.traits.small else 8192,
        }
        self._prefix: Sequence[Message] = ()
        self._started: asyncio.Future[OpenAICompatible] | None = None
        self._watchers: set[asyncio.Task[None]] = set()

    async def start(self) -> OpenAICompatible:
        """The running child's client. A caller that is cancelled leaves the child loading for the next."""
        return await asyncio.shield(self._started or self._launch())

    async def warm(self, messages: Sequence[Message] = ()) -> None:
        self._prefix = messages
        with suppress(ChatFailed):
            await self._read_prefix(await self.start())

    async def stream(
        self,
        messages: Sequence[Message],
        tools: Sequence[ToolOffer] = (),
        schema: Schema | None = None,
        max_tokens: int = MAX_TOKENS,
    ) -> AsyncGenerator[Piece, None]:
        client = await self.start()
        async with aclosing(client.stream(messages, tools, schema, max_tokens)) as pieces:
            async for piece in pieces:
                yield piece

    async def aclose(self) -> None:
        for watcher in self._watchers:
            watcher.cancel()
        await asyncio.gather(*self._watchers, return_exceptions=True)

    def _launch(self) -> asyncio.Future[OpenAICompatible]:
        started = self._started = asyncio.get_running_loop().create_future()

        def ended(watcher: asyncio.Task[None]) -> None:
            self._watchers.discard(watcher)
            if not started.done() and not watcher.cancelled():
                self._started = None
                started.set_exception(ChatFailed("model_down", f"Cannot start the model: {watcher.exception()}"))

        watcher = asyncio.create_task(self._watch(started))
        self._watchers.add(watcher)
        watcher.add_done_callback(ended)
        return started

    async def _watch(self, started: asyncio.Future[OpenAICompatible]) -> None:
        """One life of the child."""
        born = monotonic()
        with tempfile.TemporaryFile() as errors:
            # -P: no module is taken from the working directory.
            command = [sys.executable, "-P", "-m", "sayso.engines.chat.llama_server"]
            child = await asyncio.create_subprocess_exec(
                *command, stdin=PIPE, stdout=PIPE, stderr=errors, env=SHORT_SPINS | dict(os.environ), process_group=0
            )
            try:
                if address := await self._address(child):
                    async with aclosing(self._client(address)) as client:
                        await client.warm()
                        started.set_result(client)
                        with suppress(ChatFailed):
                            await self._read_prefix(client)
                        await child.wait()
            finally:
                self._started = None
                with suppress(ProcessLookupError):
                    child.kill()
                await child.wait()
            errors.seek(0)
            cause = errors.read().decode(errors="replace").strip().partition("\n")[0] or f"status {child.returncode}"
        if not started.done():
            started.set_exception(ChatFailed("model_down", f"Cannot load {self._settings['model']}: {cause}"))
            return
        log.warning("The embedded model stopped (%s), and will be started again.", cause)
        if monotonic() - born > SHORT_LIFE_S and not self._started:
            self._launch()

    async def _address(self, child: Process) -> str:
        assert child.stdin and child.stdout
        child.stdin.write(f"{json.dumps(self._settings)}\n".encode())
        return (await child.stdout.readline()).decode().strip()

    def _client(self, address: str) -> OpenAICompatible:
        key = str(self._settings["key"])
        endpoint = Endpoint(f"{address}/v1", self.name, self._timeout_s, self.traits, "The embedded model", key)
        # Reports of progress keep a long prompt from timing out.
        return OpenAICompatible(endpoint, extra={"return_progress": True})

    async def _read_prefix(self, client: OpenAICompatible) -> None:
        if self._prefix:
            async for _ in client.stream([*self._prefix, {"role": "user", "content": ""}], max_tokens=1):
                pass


def threads_for(cores: int) -> int:
    """Leaves a core to the ear and the mouth where there is one to spare. Past eight, memory is the limit."""
    return cores if cores <= 2 else min(cores - 1, 8)
