"""Both adapters against the scripted server."""

import asyncio
import json
import socket
from contextlib import asynccontextmanager

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sayso.app.chat import open_chat
from sayso.config.model import ModelChoice
from sayso.core.language import language
from sayso.engines.chat.protocol import ChatFailed, Text, ToolCall, ToolOffer, ToolsRefused, Usage
from sayso.engines.chat.streaming import ThinkingFilter
from tests.support.model_server import ModelServer, Reply
from tests.support.waiting import PATIENCE_S, a_while, until

HELLO = [{"role": "user", "content": "Hello"}]
TIME = ToolOffer("get_time", "The time.", {"type": "object", "properties": {"city": {"type": "string"}}})
both = pytest.mark.parametrize("provider", ["openai", "anthropic"])


@asynccontextmanager
async def served(*script, **settings):
    with ModelServer(*script, models=["nomic-embed-text", "qwen"]) as server:
        async with open_chat(ModelChoice(**{"base_url": server.url, "name": "m"} | settings), "en", print) as chat:
            yield chat, server


async def pieces(chat, messages=HELLO, **options):
    return [piece async for piece in chat.stream(messages, **options)]


async def said(chat):
    return "".join(piece.text for piece in await pieces(chat) if isinstance(piece, Text))


@both
async def test_text_then_whole_calls_then_usage_on_one_connection(provider):
    reply = Reply("One moment.", calls=[("get_time", {"city": "Осло"}), ("get_time", {})], reasoning="Hm.")
    async with served(reply, provider=provider) as (chat, server):
        *text, first, second, usage = await pieces(chat, tools=[TIME])
        await pieces(chat)
    assert text == [Text("One"), Text(" moment.")]
    assert (first.name, json.loads(first.arguments)) == ("get_time", {"city": "Осло"})
    assert second == ToolCall(second.id, "get_time", "{}") and second.id != first.id
    assert usage == Usage(20, 5)
    assert server.requests[0].port == server.requests[1].port


@both
@pytest.mark.parametrize(
    ("reply", "kind", "cause"),
    [
        (Reply("Half a", end="early"), "model_cut_off", "cut off"),
        (Reply("Half a", end="drop"), "model_cut_off", "cut off"),
        (Reply("Half a", end="error"), "model_failed", "Overloaded"),
        (Reply("Half a", end="hang"), "model_slow", "1.5 s"),
        (Reply("Late", delay_s=60), "model_slow", "model.timeout_s"),
        (Reply("Bad key", status=401), "model_key", "model.api_key_name"),
        (Reply("Insufficient Balance", status=402), "model_failed", "Insufficient Balance"),
        (Reply("No such model", status=404), "model_failed", "No such model"),
        (Reply("Slow down", status=429, headers={"Retry-After": "0.01"}), "model_busy", "Slow down"),
        (Reply("Slow down", status=429, headers={"Retry-After": "50"}), "model_busy", "Slow down"),
    ],
)
async def test_a_failure_names_its_cause_and_the_next_turn_works(provider, reply, kind, cause):
    async with served(reply, provider=provider, timeout_s=1.5 if kind == "model_slow" else PATIENCE_S) as (
        chat,
        server,
    ):
        with pytest.raises(ChatFailed, match=cause) as failure:
            await said(chat)
        server.script = ["Back again."]
        assert await said(chat) == "Back again."
    assert failure.value.kind == kind
    assert language("en").say(kind)


@both
async def test_a_server_that_is_down(provider):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{deaf.getsockname()[1]}"
        async with open_chat(
            ModelChoice(base_url=f"http://{address}", name="m", provider=provider), "en", print
        ) as chat:
            with pytest.raises(ChatFailed, match=address) as failure:
                await said(chat)
    assert failure.value.kind == "model_down"


@both
async def test_a_passing_fault_is_retried(provider):
    async with served(Reply(status=503, headers={"Retry-After": "0.01"}), "Fine.", provider=provider) as (chat, _):
        assert await said(chat) == "Fine."


@both
@pytest.mark.parametrize("reply", [Reply("Never", delay_s=60), Reply("One two", word_s=60)])
async def test_cancelling_closes_the_request(provider, reply):
    async with served(reply, provider=provider) as (chat, server):
        asking = asyncio.create_task(said(chat))
        await until(lambda: server.requests)
        await a_while(0.1)
        assert asking.cancel()
        await until(server.requests[0].abandoned.is_set)
    assert asking.cancelled()


@both
async def test_provider_keys_stay_away_from_other_hosts(provider, monkeypatch):
    for name in ("OPENAI_API_KEY", "ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "DEEPSEEK_API_KEY"):
        monkeypatch.setenv(name, "sk-secret")
    monkeypatch.setenv("ANTHROPIC_CUSTOM_HEADERS", "X-Gateway-Key: sk-secret")
    async with served("Hi.", provider=provider) as (chat, server):
        await said(chat)
    assert "sk-secret" not in str(server.requests[0].headers)


@both
async def test_a_named_key_is_sent_and_never_shown(provider, monkeypatch):
    monkeypatch.setenv("LAB_KEY", " sk-lab\r\n")
    async with served(Reply("Wrong key sk-lab", status=401), provider=provider, api_key_name="LAB_KEY") as (
        chat,
        server,
    ):
        with pytest.raises(ChatFailed, match=r"Wrong key \[key\]"):
            await said(chat)
    assert {"sk-lab", "Bearer sk-lab"} & set(server.requests[0].headers.values())


async def test_with_no_name_the_servers_first_chat_model_is_used():
    async with served("Hi.", name=None) as (chat, server):
        await said(chat)
    assert server.requests[0].body["model"] == chat.name == "qwen"


async def test_thinking_is_turned_off_unless_the_server_refuses_the_field():
    async with served(Reply("Unknown field: chat_template_kwargs", status=400), "Hi.") as (chat, server):
        assert await said(chat) == await said(chat) == "Hi."
    assert ["chat_template_kwargs" in request.body for request in server.requests] == [True, False, False]
    assert all(request.body["reasoning_effort"] == "none" for request in server.requests)


async def test_a_model_without_tools_is_told_apart():
    async with served(Reply("gemma does not support tools", status=400)) as (chat, _):
        with pytest.raises(ToolsRefused):
            await pieces(chat, tools=[TIME])


async def test_long_thinking_is_neither_spoken_nor_a_time_out():
    async with served(Reply(f"<think> {'hm ' * 40}</think>\n\nYes.", word_s=0.05), timeout_s=1.5) as (chat, _):
        assert await said(chat) == "Yes."


@given(st.sets(st.integers(0, 60)))
def test_thinking_is_dropped_wherever_chunks_are_cut(cuts):
    text = "<think>a <b> c</think>\n1 < 2 <think>d</think>and <thin"
    thinking, edges = ThinkingFilter(), [0, *sorted(cuts), None]
    kept = "".join(thinking.feed(text[start:end]) for start, end in zip(edges, edges[1:], strict=False))  # noqa: RUF007
    assert kept + thinking.rest() == "1 < 2 and <thin"


async def test_messages_are_translated_for_anthropic():
    call = {"id": "a", "type": "function", "function": {"name": "get_time", "arguments": "{}"}}
    picture = {"type": "image_url", "image_url": {"url": "data:image/png;base64,AAAA"}}
    messages = [
        {"role": "system", "content": "Be brief."},
        {"role": "user", "content": [picture]},
        {"role": "assistant", "content": "", "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "a", "content": "Noon"},
        {"role": "user", "content": "And?"},
    ]
    async with served("Hi.", provider="anthropic") as (chat, server):
        await pieces(chat, messages, tools=[TIME], schema=TIME.parameters)
    body = server.requests[0].body
    assert body["system"] == [{"type": "text", "text": "Be brief."}]
    kinds = [(turn["role"], [block["type"] for block in turn["content"]]) for turn in body["messages"]]
    assert kinds == [("user", ["image"]), ("assistant", ["tool_use"]), ("user", ["tool_result", "text"])]
    assert body["messages"][0]["content"][0]["source"] == {"type": "base64", "media_type": "image/png", "data": "AAAA"}
    assert body["tools"][0]["input_schema"] == TIME.parameters
    assert body["output_config"]["format"]["schema"]["additionalProperties"] is False
    assert body["thinking"] == {"type": "disabled"}
