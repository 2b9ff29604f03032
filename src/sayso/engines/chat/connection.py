"""The HTTP side of a chat server, whichever dialect it speaks: one request, and its stream of events.

Sayso needs one route of each API, and calls it with httpx2. The providers' SDKs take a second to import, and add
their own variables, keys among them, to requests for any host.
"""

import asyncio
import json
from collections.abc import AsyncGenerator, Awaitable, Callable, Mapping
from contextlib import aclosing, suppress
from typing import Any

import httpx2

from sayso.engines.chat.endpoint import ANTHROPIC, Endpoint, reason_in
from sayso.engines.chat.protocol import Piece, ToolsRefused

RETRIED = {429, 500, 503, 529}
RETRY_WAITS_S = (0.25, 1.0)
# Someone is waiting for the answer, so a longer wait is reported instead.
LONGEST_WAIT_S = 3
# The server may have closed an idle connection just as it was used.
STALE = (httpx2.RemoteProtocolError, httpx2.ReadError, httpx2.WriteError)

Reader = Callable[[httpx2.EventSource], AsyncGenerator[Piece, None]]


class Connection:
    def __init__(self, endpoint: Endpoint, headers: Mapping[str, str], warm: Callable[[], Awaitable[None]]) -> None:
        self.http = endpoint.connect()
        self.http.headers.update(headers)
        self._endpoint = endpoint
        self._warm = warm
        self._unknown_fields: set[str] = set()
        self._reconnecting: asyncio.Future[None] | None = None

    async def ask(
        self, url: str, body: dict[str, Any], optional: dict[str, Any], read: Reader
    ) -> AsyncGenerator[Piece, None]:
        """What `read` makes of the answer. The `optional` fields are sent until the server refuses them."""
        try:
            async with (
                aclosing(await self._post(url, body, optional)) as response,
                aclosing(read(httpx2.EventSource(response))) as pieces,
            ):
                async for piece in pieces:
                    yield piece
        except (asyncio.CancelledError, GeneratorExit):
            # Cancelling closes the connection, and the next request should not wait for a new TLS handshake.
            if url.startswith("https:") and not self.http.is_closed:
                self._reconnecting = asyncio.ensure_future(self._warm())
            raise
        except (ValueError, LookupError, TypeError, AttributeError, httpx2.SSEError, httpx2.DecodingError) as error:
            raise self._endpoint.garbled(error) from None
        except httpx2.HTTPError as error:
            raise self._endpoint.cut_off(error) from None

    async def aclose(self) -> None:
        if self._reconnecting:
            self._reconnecting.cancel()
        await self.http.aclose()

    async def _post(self, url: str, body: dict[str, Any], optional: dict[str, Any]) -> httpx2.Response:
        """The open stream, after retrying what may pass."""
        waits_s, reconnected = list(RETRY_WAITS_S), False
        while True:
            fields = {name: value for name, value in optional.items() if name not in self._unknown_fields}
            # A file name may not be UTF-8.
            content = json.dumps(fields | body, ensure_ascii=False).encode(errors="replace")
            request = self.http.build_request(
                "POST", url, content=content, headers={"Content-Type": "application/json"}
            )
            try:
                response = await self.http.send(request, stream=True)
            except httpx2.HTTPError as error:
                if reconnected or self.http.is_closed or not isinstance(error, STALE):
                    raise self._endpoint.unreachable(error) from None
                reconnected = True
                continue
            if response.is_success:
                return response
            await response.aread()
            status, reason = response.status_code, reason_in(response.text)
            if status in (400, 422) and (refused := {name for name in fields if name in response.text}):
                self._unknown_fields |= refused
            elif "tools" in body and self._lacks_tools(status, reason):
                raise ToolsRefused("model_failed", str(self._endpoint.refusal(status, reason)))
            elif status in RETRIED and waits_s and (wait_s := _retry_after(response, waits_s.pop(0))) <= LONGEST_WAIT_S:
                await asyncio.sleep(wait_s)
            else:
                raise self._endpoint.refusal(status, reason)

    def _lacks_tools(self, status: int, reason: str) -> bool:
        """All of Anthropic's models take tools, so there the complaint is about something else."""
        return self._endpoint.host != ANTHROPIC and status in (400, 422, 500) and "tool" in reason.lower()


def _retry_after(response: httpx2.Response, usual_s: float) -> float:
    with suppress(KeyError, ValueError):
        return float(response.headers["Retry-After"])
    return usual_s
