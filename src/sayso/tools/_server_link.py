"""A connection to another MCP server, for the guard's synchronous tools."""

import asyncio
import atexit
import concurrent.futures
import tempfile
import threading
from collections.abc import AsyncIterator, Callable, Coroutine, Mapping
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path
from typing import IO, Any, TypeVar

import httpx2
import mcp
from mcp.client.stdio import stdio_client
from mcp.client.streamable_http import streamable_http_client

from sayso.config.servers import ServerSettings
from sayso.core.errors import SaysoError
from sayso.core.tether import tethered
from sayso.engines.keys import api_key
from sayso.guard.stopping import POLL_S

T = TypeVar("T")
START_TIMEOUT_S = 20
CLOSE_TIMEOUT_S = 5
MAX_PAGES = 20


class Link:
    """Connects on first use, and again after a failure. No call is sent twice."""

    def __init__(self, name: str, settings: ServerSettings) -> None:
        self._name, self._settings = name, settings
        self._loop = asyncio.new_event_loop()
        self._client: asyncio.Future[mcp.Client] | None = None
        self._holder: asyncio.Task[None] | None = None
        threading.Thread(target=self._loop.run_forever, daemon=True).start()
        atexit.register(self.close)

    def tools(self, check: Callable[[], None]) -> list[mcp.Tool]:
        async def listed(client: mcp.Client) -> list[mcp.Tool]:
            found, cursor = [], None
            for _ in range(MAX_PAGES):
                page = await client.list_tools(cursor=cursor)
                found += page.tools
                if not (cursor := page.next_cursor):
                    break
            return found

        return self._wait(self._use(listed, START_TIMEOUT_S), check)

    def call(self, tool: str, arguments: Mapping[str, Any], check: Callable[[], None]) -> Any:
        """`check` raises to cancel the call."""
        return self._wait(
            self._use(lambda client: client.call_tool(tool, dict(arguments)), self._settings.timeout_s), check
        )

    def close(self) -> None:
        """At exit. A server that is still starting has nothing to save, and is left to its tether."""
        if (client := self._client) and client.done():
            concurrent.futures.wait([asyncio.run_coroutine_threadsafe(self._hang_up(), self._loop)], CLOSE_TIMEOUT_S)

    def _wait(self, work: Coroutine[Any, Any, T], check: Callable[[], None]) -> T:
        future = asyncio.run_coroutine_threadsafe(work, self._loop)
        try:
            while not concurrent.futures.wait([future], POLL_S).done:
                check()
            return future.result()
        finally:
            future.cancel()

    async def _use(self, request: Callable[[mcp.Client], Coroutine[Any, Any, T]], timeout_s: float) -> T:
        if self._client is None or (self._holder and self._holder.done()):
            self._client = self._loop.create_future()
            self._holder = asyncio.create_task(self._hold(self._client))
        allowed_s: float = START_TIMEOUT_S
        try:
            async with asyncio.timeout(allowed_s):
                client = await asyncio.shield(self._client)
            async with asyncio.timeout(allowed_s := timeout_s):
                return await request(client)
        except Exception as error:  # a server's faults come as the errors of several libraries
            await self._hang_up()
            cause = f"no answer in {allowed_s:g} s" if isinstance(error, TimeoutError) else _cause(error)
            raise SaysoError(f"The server {self._name} failed: {cause}") from None

    async def _hold(self, client: asyncio.Future[mcp.Client]) -> None:
        """The SDK's connection must be opened and closed by one task."""
        with tempfile.TemporaryFile("w+", errors="replace") as errors:
            try:
                async with self._connected(errors) as connected:
                    client.set_result(connected)
                    await asyncio.Future()
            except Exception as error:
                errors.seek(0)
                last_words = errors.read().strip().rpartition("\n")[2][:300]
                if not client.done():
                    client.set_exception(SaysoError(f"{_cause(error)} {last_words}".strip()))

    @asynccontextmanager
    async def _connected(self, errors: IO[str]) -> AsyncIterator[mcp.Client]:
        settings = self._settings
        async with AsyncExitStack() as stack:
            if settings.url:
                headers = {"Authorization": f"Bearer {api_key(settings.api_key_name)}"} if settings.api_key_name else {}
                http = await stack.enter_async_context(httpx2.AsyncClient(headers=headers, timeout=None))
                transport = streamable_http_client(settings.url, http_client=http)
            else:
                transport = stdio_client(_launch(settings), errors)  # type: ignore[arg-type]
            yield await stack.enter_async_context(mcp.Client(transport))

    async def _hang_up(self) -> None:
        holder, self._holder, self._client = self._holder, None, None
        if holder:
            holder.cancel()
            await asyncio.wait([holder])


def _launch(settings: ServerSettings) -> mcp.StdioServerParameters:
    words = [str(Path(word).expanduser()) if word.startswith("~/") else word for word in settings.command]
    program, *arguments = tethered(words)
    key = {settings.api_key_name: api_key(settings.api_key_name)} if settings.api_key_name else {}
    # In the home folder, so that `npx` or `python -m` takes nothing from where Sayso was started.
    return mcp.StdioServerParameters(command=program, args=arguments, env=settings.environment | key, cwd=Path.home())


def _cause(error: BaseException) -> str:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    return str(error) or type(error).__name__
