"""Anthropic's models, through its SDK."""

import asyncio
import json
import os
from collections.abc import AsyncGenerator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import anthropic
import httpx2

from sayso.engines.chat import streaming
from sayso.engines.chat.endpoint import ANTHROPIC, WARM_TIMEOUT_S, Endpoint, reason_in
from sayso.engines.chat.protocol import MAX_TOKENS, Message, Piece, Schema, Text, ToolCall, ToolOffer, Usage


class AnthropicMessages:
    def __init__(self, endpoint: Endpoint) -> None:
        self.name = endpoint.name or ""
        self.traits = endpoint.traits
        self._endpoint = endpoint
        self._no_thinking: dict[str, Any] = {"thinking": {"type": "disabled"}}
        self._client = anthropic.AsyncAnthropic(
            # Given no key, the SDK would look for Anthropic's own and send it to this host.
            api_key=endpoint.key or "none",
            base_url=endpoint.url.removesuffix("/v1"),
            http_client=endpoint.connect(),
            default_headers=_headers_withheld(endpoint.host),
            max_retries=0,
        )
        self._messages = self._client.messages  # imported on first use

    async def warm(self, messages: Sequence[Message] = ()) -> None:
        with suppress(anthropic.APIError, TimeoutError):
            async with asyncio.timeout(WARM_TIMEOUT_S):
                await self._client.get("/v1/models", cast_to=httpx2.Response)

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
            fitted = anthropic.transform_schema(dict(schema))
            body["output_config"] = {"format": {"type": "json_schema", "schema": fitted}}
        return streaming.answer(self._pieces(body), self._endpoint.timeout_s, self._endpoint.label)

    async def aclose(self) -> None:
        await self._client.close()

    async def _pieces(self, body: dict[str, Any]) -> AsyncGenerator[Piece, None]:
        calls: dict[int, ToolCall] = {}
        finished, usage = False, Usage(0, 0)
        async with await self._open(body) as events:
            try:
                async for event in events:
                    match event.type:
                        case "message_start":
                            sent = event.message.usage
                            cached = sent.cache_read_input_tokens or 0
                            usage = Usage(sent.input_tokens + cached, 0, cached)
                        case "content_block_start" if event.content_block.type == "tool_use":
                            calls[event.index] = ToolCall(event.content_block.id, event.content_block.name, "")
                        case "content_block_delta":
                            if call := calls.get(event.index):
                                calls[event.index] = replace(call, arguments=call.arguments + event.delta.partial_json)
                            yield Text(event.delta.text if event.delta.type == "text_delta" else "")
                        case "message_delta":
                            finished |= bool(event.delta.stop_reason)
                            usage = replace(usage, output_tokens=event.usage.output_tokens)
            except anthropic.APIStatusError as error:
                raise self._endpoint.failure("model_failed", f"failed in mid-answer: {_reason(error)}") from None
            except (anthropic.APIConnectionError, httpx2.HTTPError) as error:
                raise self._endpoint.cut_off(error) from None
            except ValueError as error:
                raise self._endpoint.garbled(error) from None
        if not finished:
            raise self._endpoint.cut_off()
        for call in calls.values():
            yield call
        yield usage

    async def _open(self, body: dict[str, Any]) -> Any:
        retries = streaming.Retries()
        while True:
            try:
                return await self._messages.create(**body, **self._no_thinking)
            except anthropic.APIStatusError as error:
                if error.status_code == 400 and self._no_thinking and "thinking" in _reason(error):
                    self._no_thinking = {}  # some models always think
                elif not await retries.wait(error.response):
                    raise self._endpoint.refusal(error.status_code, _reason(error)) from None
            except anthropic.APIConnectionError as error:
                if not retries.reconnect(cause := error.__cause__ or error):
                    raise self._endpoint.unreachable(cause) from None


def _headers_withheld(host: str) -> dict[str, Any]:
    """The SDK sends ANTHROPIC_CUSTOM_HEADERS, which may hold a key, to any host."""
    lines = [] if host == ANTHROPIC else os.environ.get("ANTHROPIC_CUSTOM_HEADERS", "").splitlines()
    return {line.partition(":")[0].strip(): anthropic.omit for line in lines}


def _reason(error: anthropic.APIStatusError) -> str:
    return reason_in(error.body if isinstance(error.body, str) else json.dumps(error.body))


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
