"""Any server that speaks Anthropic's Messages API."""

import asyncio
import json
from collections.abc import AsyncGenerator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import httpx2

from sayso.engines.chat import streaming
from sayso.engines.chat.connection import Connection
from sayso.engines.chat.endpoint import WARM_TIMEOUT_S, Endpoint, reason_in
from sayso.engines.chat.protocol import MAX_TOKENS, Message, Piece, Schema, Text, ToolCall, ToolOffer, Usage

API_VERSION = "2023-06-01"
NO_THINKING = {"thinking": {"type": "disabled"}}  # some models always think, and refuse this


class AnthropicMessages:
    def __init__(self, endpoint: Endpoint) -> None:
        self.name = endpoint.name or ""
        self.traits = endpoint.traits
        self._endpoint = endpoint
        self._url = f"{endpoint.url.removesuffix('/v1')}/v1"
        headers = {"anthropic-version": API_VERSION} | ({"x-api-key": endpoint.key} if endpoint.key else {})
        self._connection = Connection(endpoint, headers, self.warm)

    async def warm(self, messages: Sequence[Message] = ()) -> None:
        with suppress(httpx2.HTTPError, TimeoutError):
            async with asyncio.timeout(WARM_TIMEOUT_S):
                await self._connection.http.get(f"{self._url}/models")

    def stream(
        self,
        messages: Sequence[Message],
        tools: Sequence[ToolOffer] = (),
        schema: Schema | None = None,
        max_tokens: int = MAX_TOKENS,
    ) -> AsyncGenerator[Piece, None]:
        body = {"model": self.name, "max_tokens": max_tokens, "stream": True} | translated(messages)
        if tools:
            body["tools"] = [
                {"name": tool.name, "description": tool.description, "input_schema": tool.parameters} for tool in tools
            ]
        if schema is not None:
            closed = {**schema, "additionalProperties": False}  # the API takes no other kind of object
            body["output_config"] = {"format": {"type": "json_schema", "schema": closed}}
        pieces = self._connection.ask(f"{self._url}/messages", body, NO_THINKING, self._read)
        return streaming.answer(pieces, self._endpoint.timeout_s, self._endpoint.label)

    async def aclose(self) -> None:
        await self._connection.aclose()

    async def _read(self, source: httpx2.EventSource) -> AsyncGenerator[Piece, None]:
        calls: dict[int, ToolCall] = {}
        finished, usage = False, Usage(0, 0)
        async for event in source:
            match json.loads(event.data or "{}"):
                case {"type": "message_start", "message": {"usage": sent}}:
                    cached = sent.get("cache_read_input_tokens") or 0
                    usage = Usage(sent["input_tokens"] + cached, 0, cached)
                case {"type": "content_block_start", "index": index, "content_block": {"type": "tool_use"} as block}:
                    calls[index] = ToolCall(block["id"], block["name"], "")
                case {"type": "content_block_delta", "index": index, "delta": delta}:
                    if call := calls.get(index):
                        calls[index] = replace(call, arguments=call.arguments + delta["partial_json"])
                    yield Text(delta.get("text", ""))
                case {"type": "message_delta", "delta": delta, "usage": spent}:
                    finished |= bool(delta.get("stop_reason"))
                    usage = replace(usage, output_tokens=spent["output_tokens"])
                case {"type": "error"}:
                    raise self._endpoint.failure("model_failed", f"failed in mid-answer: {reason_in(event.data)}")
        if not finished:
            raise self._endpoint.cut_off()
        for call in calls.values():
            yield call
        yield usage


def translated(messages: Sequence[Message]) -> dict[str, Any]:
    """OpenAI-style messages as Anthropic's `system` and `messages`."""
    system: list[dict[str, Any]] = []
    turns: list[dict[str, Any]] = []
    for message in messages:
        blocks = _blocks(message)
        role = "assistant" if message["role"] == "assistant" else "user"
        if message["role"] == "system":
            system += blocks
        elif turns and turns[-1]["role"] == role:
            turns[-1]["content"] += blocks
        elif blocks:
            turns.append({"role": role, "content": blocks})
    return {"messages": turns} | ({"system": system} if system else {})


def _blocks(message: Message) -> list[dict[str, Any]]:
    content = message.get("content") or ""
    blocks: list[dict[str, Any]] = []
    parts: list[Any] = [{"type": "text", "text": content}] if isinstance(content, str) else content
    for part in parts:
        if part["type"] == "image_url":
            blocks.append({"type": "image", "source": _picture(part["image_url"]["url"])})
        elif part["text"].strip():  # blank text is refused
            blocks.append({"type": "text", "text": part["text"]})
    if message["role"] == "tool":
        return [{"type": "tool_result", "tool_use_id": message["tool_call_id"], "content": blocks}]
    for call in message.get("tool_calls", ()):
        name, arguments = call["function"]["name"], json.loads(call["function"]["arguments"])
        blocks.append({"type": "tool_use", "id": call["id"], "name": name, "input": arguments})
    return blocks


def _picture(url: str) -> dict[str, str]:
    if not url.startswith("data:"):
        return {"type": "url", "url": url}
    media_type, _, data = url.removeprefix("data:").partition(";base64,")
    return {"type": "base64", "media_type": media_type, "data": data}
