"""Any server that speaks OpenAI's chat completions."""

import asyncio
import json
import uuid
from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing, suppress
from dataclasses import asdict
from typing import Any

import httpx2

from sayso.engines.chat import streaming
from sayso.engines.chat.connection import Connection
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
        self._takes_tools = True
        headers = {"Authorization": f"Bearer {endpoint.key}"} if endpoint.key else {}
        self._connection = Connection(endpoint, headers, self.warm)

    async def warm(self, messages: Sequence[Message] = ()) -> None:
        # Whatever is wrong here, the first real request will name it.
        with suppress(httpx2.HTTPError, TimeoutError, ValueError, LookupError, TypeError):
            async with asyncio.timeout(WARM_TIMEOUT_S):
                listing = await self._connection.http.get(f"{self._endpoint.url}/models")
                self._named |= listing.status_code != 503
                models = [model for model in listing.json()["data"] if "embed" not in model["id"]]
                self.name = self._endpoint.name or models[0]["id"]
                if models[0].get("owned_by") == "llamacpp":
                    # It drops tools without a word when the model's template has no place for them.
                    props = await self._connection.http.get(f"{self._endpoint.url.removesuffix('/v1')}/props")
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
        await self._connection.aclose()

    async def _pieces(self, body: dict[str, Any], optional: dict[str, Any]) -> AsyncGenerator[Piece, None]:
        if not self._named:
            await self.warm()
        if "tools" in body and not self._takes_tools:
            raise ToolsRefused("model_failed", f"{self.name} takes no tools.")
        url = f"{self._endpoint.url}/chat/completions"
        body = {"model": self.name, "stream": True, **body, **self._extra}
        async with aclosing(self._connection.ask(url, body, optional, self._read)) as pieces:
            async for piece in pieces:
                yield piece

    async def _read(self, source: httpx2.EventSource) -> AsyncGenerator[Piece, None]:
        calls: dict[object, ToolCall] = {}
        finished, usage = False, None
        events = aiter(source)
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
