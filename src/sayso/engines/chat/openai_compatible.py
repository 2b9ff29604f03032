"""Any server that speaks OpenAI's chat completions.

The one route that Sayso needs is called with httpx2, not OpenAI's SDK, which takes ten times as long to import and
adds the OPENAI_* variables to requests for any host.
"""

import asyncio
import json
import uuid
from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing, suppress
from dataclasses import asdict
from typing import Any

import httpx2

from sayso.engines.chat import streaming
from sayso.engines.chat.endpoint import DEEPSEEK, OPENAI, WARM_TIMEOUT_S, Endpoint, reason_in
from sayso.engines.chat.protocol import (
    MAX_TOKENS,
    Message,
    Piece,
    Schema,
    Text,
    ToolCall,
    ToolOffer,
    ToolsRefused,
    Usage,
)

DRAIN_TIMEOUT_S = 0.1
UNNAMED = "default"  # servers with one model take any name
NO_THINKING: dict[str, dict[str, Any]] = {
    DEEPSEEK: {"thinking": {"type": "disabled"}},
    OPENAI: {"reasoning_effort": "none"},
}
# Ollama reads the first of these; llama.cpp and vLLM the second.
NO_THINKING_ELSEWHERE = {"reasoning_effort": "none", "chat_template_kwargs": {"enable_thinking": False}}


class OpenAICompatible:
    def __init__(self, endpoint: Endpoint, extra: dict[str, Any] | None = None) -> None:
        self.name = endpoint.name or UNNAMED
        self.traits = endpoint.traits
        self._endpoint = endpoint
        self._extra = extra or {}
        self._named = endpoint.name is not None
        self._url = httpx2.URL(f"{endpoint.url}/chat/completions")
        self._takes_tools = True
        self._unknown_fields: set[str] = set()
        self._reconnecting: asyncio.Task[None] | None = None
        self._http = endpoint.connect()
        if endpoint.key:
            self._http.headers["Authorization"] = f"Bearer {endpoint.key}"

    async def warm(self, messages: Sequence[Message] = ()) -> None:
        # Whatever is wrong here, the first real request will name it.
        with suppress(httpx2.HTTPError, TimeoutError, ValueError, LookupError, TypeError):
            async with asyncio.timeout(WARM_TIMEOUT_S):
                listing = await self._http.get(f"{self._endpoint.url}/models")
                self._named |= listing.status_code != 503
                models = [model for model in listing.json()["data"] if "embed" not in model["id"]]
                self.name = self._endpoint.name or models[0]["id"]
                if models[0].get("owned_by") == "llamacpp":
                    # It drops tools without a word when the model's template has no place for them.
                    props = await self._http.get(f"{self._endpoint.url.removesuffix('/v1')}/props")
                    self._takes_tools = props.json()["chat_template_caps"]["supports_tools"]

    def stream(
        self,
        messages: Sequence[Message],
        tools: Sequence[ToolOffer] = (),
        schema: Schema | None = None,
        max_tokens: int = MAX_TOKENS,
    ) -> AsyncGenerator[Piece, None]:
        host = self._endpoint.host
        body = {"messages": list(messages), "max_completion_tokens" if host == OPENAI else "max_tokens": max_tokens}
        if tools:
            body["tools"] = [{"type": "function", "function": asdict(tool)} for tool in tools]
        optional = {"stream_options": {"include_usage": True}} | NO_THINKING.get(host, NO_THINKING_ELSEWHERE)
        if schema is not None:
            optional["response_format"] = {"type": "json_schema", "json_schema": {"name": "answer", "schema": schema}}
        return streaming.answer(self._pieces(body, optional), self._endpoint.timeout_s, self._endpoint.label)

    async def aclose(self) -> None:
        if self._reconnecting:
            self._reconnecting.cancel()
        await self._http.aclose()

    async def _pieces(self, body: dict[str, Any], optional: dict[str, Any]) -> AsyncGenerator[Piece, None]:
        if not self._named:
            await self.warm()
        if "tools" in body and not self._takes_tools:
            raise ToolsRefused("model_failed", f"{self.name} takes no tools.")
        try:
            async with aclosing(await self._post(body, optional)) as response, aclosing(self._read(response)) as pieces:
                async for piece in pieces:
                    yield piece
        except (asyncio.CancelledError, GeneratorExit):
            # Cancelling closes the connection, and the next request should not wait for a new TLS handshake.
            if self._url.scheme == "https" and not self._http.is_closed:
                self._reconnecting = asyncio.create_task(self.warm())
            raise
        except (ValueError, LookupError, TypeError, AttributeError, httpx2.SSEError, httpx2.DecodingError) as error:
            raise self._endpoint.garbled(error) from None
        except httpx2.HTTPError as error:
            raise self._endpoint.cut_off(error) from None

    async def _post(self, body: dict[str, Any], optional: dict[str, Any]) -> httpx2.Response:
        """The open stream, after retrying what may pass and leaving out optional fields that the server refuses."""
        retries = streaming.Retries()
        while True:
            fields = {name: value for name, value in optional.items() if name not in self._unknown_fields}
            whole = {"model": self.name, "stream": True, **body, **fields, **self._extra}
            content = json.dumps(whole, ensure_ascii=False).encode(errors="replace")  # a file name may not be UTF-8
            request = self._http.build_request(
                "POST", self._url, content=content, headers={"Content-Type": "application/json"}
            )
            try:
                response = await self._http.send(request, stream=True)
            except httpx2.HTTPError as error:
                if retries.reconnect(error) and not self._http.is_closed:
                    continue
                raise self._endpoint.unreachable(error) from None
            if response.is_success:
                return response
            await response.aread()
            status, reason = response.status_code, reason_in(response.text)
            if status in (400, 422) and (refused := {name for name in fields if name in response.text}):
                self._unknown_fields |= refused
            elif status in (400, 422, 500) and "tools" in body and "tool" in reason.lower():
                raise ToolsRefused("model_failed", str(self._endpoint.refusal(status, reason)))
            elif not await retries.wait(response):
                raise self._endpoint.refusal(status, reason)

    async def _read(self, response: httpx2.Response) -> AsyncGenerator[Piece, None]:
        calls: dict[object, ToolCall] = {}
        finished, usage = False, None
        events = aiter(httpx2.EventSource(response))
        async for event in events:
            if event.data == "[DONE]":
                # Only a connection that was read to its end is used again.
                with suppress(TimeoutError, httpx2.HTTPError):
                    async with asyncio.timeout(DRAIN_TIMEOUT_S):
                        await anext(events, None)
                break
            chunk = json.loads(event.data or "{}")
            if chunk.get("error"):
                raise self._endpoint.failure("model_failed", f"failed in mid-answer: {reason_in(event.data)}")
            usage = chunk.get("usage") or usage
            for choice in chunk.get("choices") or ():
                delta = choice.get("delta") or {}
                finished |= bool(choice.get("finish_reason"))
                for part in delta.get("tool_calls") or ():
                    _extend(calls, part)
                if "prompt_progress" in chunk or any(value for field, value in delta.items() if field != "role"):
                    yield Text(delta.get("content") or delta.get("refusal") or "")
        if not finished:
            raise self._endpoint.cut_off()
        for call in calls.values():
            yield call
        if usage:
            cached = (usage.get("prompt_tokens_details") or {}).get("cached_tokens")
            yield Usage(usage.get("prompt_tokens") or 0, usage.get("completion_tokens") or 0, cached or 0)


def _extend(calls: dict[object, ToolCall], part: dict[str, Any]) -> None:
    """A call comes in parts under one index, or whole and perhaps with no index."""
    index, function = part.get("index", len(calls)), part.get("function") or {}
    call = calls.get(index) or ToolCall(part.get("id") or f"call_{uuid.uuid4().hex[:8]}", "", "")
    arguments = function.get("arguments") or ""
    arguments = arguments if isinstance(arguments, str) else json.dumps(arguments)
    calls[index] = ToolCall(call.id, call.name or function.get("name") or "", call.arguments + arguments)
