"""The embedded model: llama.cpp in a child process. Whoever next needs a child that has died starts another."""

import asyncio
import json
import os
import secrets
import sys
from asyncio.subprocess import PIPE, Process
from collections.abc import AsyncGenerator, Callable, Sequence
from contextlib import aclosing, suppress
from dataclasses import dataclass
from pathlib import Path

from sayso.core.tasks import end
from sayso.engines.chat.catalogue import Machine
from sayso.engines.chat.endpoint import Endpoint
from sayso.engines.chat.openai_compatible import OpenAICompatible
from sayso.engines.chat.protocol import MAX_TOKENS, ChatFailed, Message, Piece, Schema, ToolOffer, Traits

SMALL_BYTES = 10**9
# OpenMP threads spin while they wait for one that has lost its core. Long spins collapse under load; none is slow.
SHORT_SPINS = {"GOMP_SPINCOUNT": "300"}
# -P: no module is taken from the working directory.
COMMAND = (sys.executable, "-P", "-m", "sayso.engines.chat.llama_server")


@dataclass
class _Child:
    process: Process
    client: OpenAICompatible
    requests: int = 0


class Embedded:
    def __init__(self, model: Path, machine: Machine, timeout_s: float, notify: Callable[[str], None]) -> None:
        self.name = model.stem
        # A modest machine would take half a minute to read a list of tools.
        self.traits = Traits(shares_cores=True, small=machine.modest or model.stat().st_size < SMALL_BYTES)
        self._model, self._threads, self._timeout_s, self._notify = model, machine.threads, timeout_s, notify
        self._child: _Child | None = None
        self._starting: asyncio.Task[_Child] | None = None

    async def start(self) -> _Child:
        """A caller that is cancelled leaves the child loading for the next."""
        if not self._starting or self._starting.done():
            if self._child and self._child.process.returncode is None:
                return self._child
            self._starting = asyncio.create_task(self._replace_child())
        return await asyncio.shield(self._starting)

    async def warm(self, messages: Sequence[Message] = ()) -> None:
        with suppress(ChatFailed):
            async for _ in self.stream([*messages, {"role": "user", "content": ""}], max_tokens=1):
                pass

    async def stream(
        self,
        messages: Sequence[Message],
        tools: Sequence[ToolOffer] = (),
        schema: Schema | None = None,
        max_tokens: int = MAX_TOKENS,
    ) -> AsyncGenerator[Piece, None]:
        for last_try in (False, True):
            child = await self.start()
            child.requests += 1
            try:
                async with aclosing(child.client.stream(messages, tools, schema, max_tokens)) as pieces:
                    async for piece in pieces:
                        yield piece
                return
            except ChatFailed as failure:
                # Behind another request, this one may only have been kept waiting.
                hung = failure.kind == "model_slow" and child.requests == 1
                if hung or failure.kind in ("model_down", "model_cut_off"):
                    await _kill(child.process)
                if last_try or failure.kind != "model_down":  # which comes before any word
                    raise
            finally:
                child.requests -= 1

    async def aclose(self) -> None:
        if self._starting:
            await end(self._starting)
        if self._child:
            await _kill(self._child.process)
            await self._child.client.aclose()

    async def _replace_child(self) -> _Child:
        if dead := self._child:
            self._child = None
            self._notify(f"The embedded model stopped (status {dead.process.returncode}). Starting it again.")
            await dead.client.aclose()
        key = secrets.token_urlsafe()
        try:
            process, address = await self._serve(key)
        except OSError as error:
            raise ChatFailed("model_down", f"Cannot start the embedded model: {error}") from None
        endpoint = Endpoint(f"{address}/v1", self.name, self._timeout_s, self.traits, "The embedded model", key)
        # Reports of progress keep a long prompt from timing out.
        self._child = _Child(process, OpenAICompatible(endpoint, extra={"return_progress": True}))
        await self._child.client.warm()
        return self._child

    async def _serve(self, key: str) -> tuple[Process, str]:
        process = await asyncio.create_subprocess_exec(
            *COMMAND, stdin=PIPE, stdout=PIPE, stderr=PIPE, env=SHORT_SPINS | dict(os.environ), process_group=0
        )
        assert process.stdin and process.stdout and process.stderr
        context = 4096 if self.traits.small else 8192
        settings = {"model": str(self._model), "key": key, "threads": self._threads, "context": context}
        process.stdin.write(f"{json.dumps(settings)}\n".encode())
        try:
            if address := (await process.stdout.readline()).decode().strip():
                return process, address
            cause = (await process.stderr.read()).decode(errors="replace").strip().partition("\n")[0]
            raise ChatFailed("model_down", f"Cannot load {self._model}: {cause or f'status {await process.wait()}'}")
        except BaseException:
            await _kill(process)
            raise


async def _kill(process: Process) -> None:
    with suppress(ProcessLookupError):
        process.kill()
    await process.wait()
