"""A client for each interface. It makes one request, approves whatever is asked, and gives the answer."""

import asyncio
import json
import os
import re
import subprocess
import sys
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

import httpx2
import numpy as np
import websockets
from mcp import Client, StdioServerParameters, types
from mcp.client.streamable_http import streamable_http_client

from benchmarks._features import Computer, Feature
from benchmarks._scratch import SAYSO
from sayso.core.clock import RATE
from sayso.core.language import language
from tests.support.page import chromium
from tests.support.spoken import speech
from tests.support.waiting import wait_until

# A request that follows Sayso's own sound more closely can lose its first syllable.
LEAD_IN = RATE // 2
ENGLISH = language("en")
ACKNOWLEDGEMENTS = ENGLISH.say("acknowledgements").split(";")
APPROVALS = {ENGLISH.say("ask_yes"): "yes", ENGLISH.say("ask_confirm"): "confirm"}


@dataclass(frozen=True, order=True)
class Answer:
    text: str = field(compare=False)
    seconds: float
    first_sound_s: float | None = None


class Failure(Exception):
    """The interface said that the request did not work."""


Use = Callable[[str, Feature], Awaitable[Answer]]


def _approval(reply: str) -> str | None:
    return next((word for question, word in APPROVALS.items() if reply.endswith(question)), None)


@asynccontextmanager
async def _running(on: Computer, *words: str, **streams: int) -> AsyncIterator[Any]:
    child = await asyncio.create_subprocess_exec(*SAYSO, *words, cwd=on.home, limit=2**24, **streams)
    try:
        yield child
    finally:
        if child.returncode is None:
            child.terminate()
        await child.communicate()


@asynccontextmanager
async def cli(on: Computer) -> AsyncIterator[Use]:
    async def sayso(*words: str) -> dict[str, Any]:
        async with _running(on, *words, "--json", stdin=subprocess.DEVNULL, stdout=subprocess.PIPE) as child:
            printed, _ = await child.communicate()
        if child.returncode:
            raise Failure(printed)
        return dict(json.loads(printed.splitlines()[-1]))

    async def use(name: str, feature: Feature) -> Answer:
        began = time.perf_counter()
        record = await sayso(*feature.command or ("run", name, "--execute", "--params", json.dumps(feature.params)))
        if record.get("waiting"):
            record = await sayso("approve", record["run"])
        return Answer(json.dumps(record), time.perf_counter() - began)

    yield use


@asynccontextmanager
async def _mcp(transport: Any) -> AsyncIterator[Use]:
    async def approve(_: object, form: Any) -> types.ElicitResult:
        typed = form.requested_schema["properties"]["approve"]["type"] == "string"
        return types.ElicitResult(action="accept", content={"approve": "confirm" if typed else True})

    async def use(name: str, feature: Feature) -> Answer:
        began = time.perf_counter()
        result = await client.call_tool(name, dict(feature.params))
        answer = Answer(result.content[0].text, time.perf_counter() - began)
        if result.is_error or not result.structured_content["executed"]:
            raise Failure(answer.text)
        return answer

    async with Client(transport, elicitation_callback=approve) as client:
        await client.list_tools()
        yield use


@asynccontextmanager
async def stdio(on: Computer) -> AsyncIterator[Use]:
    server = StdioServerParameters(command=SAYSO[0], args=[*SAYSO[1:], "mcp"], env=dict(os.environ), cwd=on.home)
    async with _mcp(server) as use:
        yield use


@asynccontextmanager
async def http(on: Computer) -> AsyncIterator[Use]:
    token = os.environ["SAYSO_MCP_TOKEN"] = os.urandom(16).hex()
    async with _running(on, "mcp", "--transport=http", "--port=0", stderr=subprocess.PIPE) as server:
        url = re.findall(r"http://\S+/mcp", (await server.stderr.readline()).decode())[0]
        web = httpx2.AsyncClient(headers={"Authorization": f"Bearer {token}"}, timeout=None, trust_env=False)
        async with web, _mcp(streamable_http_client(url, http_client=web)) as use:
            yield use


@asynccontextmanager
async def _talk(on: Computer, *words: str) -> AsyncIterator[tuple[Callable[[str], None], asyncio.Queue[Any]]]:
    """Gives a way to type, and the events, each with the time `at` which it came."""
    events = asyncio.Queue[Any]()

    async def follow() -> None:
        async for line in talk.stdout:
            events.put_nowait(json.loads(line) | {"at": time.time()})

    async with _running(on, "talk", "--json", *words, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as talk:
        following = asyncio.create_task(follow())
        try:
            yield (lambda line: talk.stdin.write(f"{line}\n".encode())), events
        finally:
            following.cancel()
            await asyncio.wait([following])


async def _next(events: asyncio.Queue[Any], *kinds: str) -> Any:
    while (event := await events.get())["event"] not in kinds:
        pass
    return event


@asynccontextmanager
async def voice(on: Computer) -> AsyncIterator[Use]:
    async def hush() -> None:
        """Until nothing more happens, so that the next request is not spoken over a reply."""
        while True:
            type_in("/stop")
            await asyncio.sleep(0.15)
            if events.empty():
                return
            while not events.empty():
                events.get_nowait()

    async def use(_: str, feature: Feature) -> Answer:
        sound = speech(feature.request)
        await asyncio.to_thread(on.sound.say, np.pad(sound, (LEAD_IN, 0)))
        ended, first_sound_s, result, acknowledged = 0.0, None, None, False
        while not (result and first_sound_s):
            match await events.get():
                case {"event": "utterance_ready", "ended_utc": utc, "transcript": heard}:
                    if ENGLISH.words(heard) != ENGLISH.words(feature.request):
                        print(f"It heard: {heard}", file=sys.stderr)
                    ended, first_sound_s, result = datetime.fromisoformat(utc).timestamp(), None, None
                case {"event": "latency", "first_sound_ms": ms} if not first_sound_s:
                    first_sound_s = ms / 1000
                case {"event": "reply", "text": text} if word := _approval(text):
                    if not first_sound_s:
                        first_sound_s = (await _next(events, "latency"))["first_sound_ms"] / 1000
                    type_in(word)
                case {"event": "reply", "text": text} if text in ACKNOWLEDGEMENTS:
                    acknowledged = True
                case {"event": "reply"} as reply:
                    result = reply
                # A result that takes the acknowledgement's place reports no latency.
                case {"event": "state", "state": "speaking", "at": at} if acknowledged and result:
                    first_sound_s = at - ended
        await hush()
        return Answer(result["text"], max(result["at"] - ended, first_sound_s), first_sound_s)

    async with _talk(on, "--listen", "vad") as (type_in, events):
        await asyncio.to_thread(wait_until, on.sound.listeners, 120)
        await asyncio.sleep(2)
        yield use


@asynccontextmanager
async def _served(on: Computer) -> AsyncIterator[str]:
    async with _talk(on, "--web") as (type_in, events):
        url = (await _next(events, "web_ready"))["url"]
        type_in("/voice off")
        await asyncio.sleep(2)
        yield url


@asynccontextmanager
async def page(on: Computer) -> AsyncIterator[Use]:
    """What the page's script sends, and as it does, asking for more news after each message."""
    seen: set[int] = set()

    async def send(request: dict[str, Any]) -> None:
        await socket.send(json.dumps(request | {"ask": 1}))

    async def receive() -> dict[str, Any]:
        message = json.loads(await socket.recv())
        if "error" in message:
            raise Failure(message["error"])
        if "news" in message:
            await socket.send('{"do": "next"}')
        return dict(message)

    async def use(_: str, feature: Feature) -> Answer:
        began, since = time.perf_counter(), time.time()
        await send(feature.button() if feature.button else {"do": "type", "text": feature.request})
        while not (result := (message := await receive()).get("result")):
            news = message.get("news", {})
            for plan in news.get("plans", ()):
                if plan["id"] not in seen:
                    seen.add(plan["id"])
                    await send({"do": "settle", "plan": plan["id"], "approved": True})
            lines = [line for line in news.get("lines", ()) if line["at"] > since and not line.get("growing")]
            said = [line["text"] for line in lines if line["kind"] in ("reply", "result")]
            result = [text for text in said if text not in ACKNOWLEDGEMENTS and not _approval(text)]
            if result and not news.get("plans"):
                break
        return Answer(json.dumps(result), time.perf_counter() - began)

    async with _served(on) as url:
        address = url.replace("http", "ws", 1).replace("/?", "/socket?")
        async with websockets.connect(address, proxy=None, max_size=None) as socket:
            await socket.send('{"do": "next"}')
            yield use


@asynccontextmanager
async def browser(on: Computer) -> AsyncIterator[Use]:
    async def use(_: str, feature: Feature) -> Answer:
        results = tab.locator("#lines .result")
        shown = await results.count()
        await tab.locator("textarea").fill(feature.request)
        began = time.perf_counter()
        await tab.keyboard.press("Enter")
        await appears("li.plan")
        planned = time.perf_counter() - began
        await asyncio.sleep(0.5)  # The page ignores a click on a plan that nobody could have read yet.
        began = time.perf_counter()
        await tab.locator("li.plan button.primary").dispatch_event("click")
        await appears("#lines .result", shown + 1)
        return Answer(await results.last.inner_text(), planned + time.perf_counter() - began)

    async def appears(selector: str, count: int = 1) -> None:
        await tab.evaluate(DRAWN, [selector, count])

    async with chromium() as program, _served(on) as url:
        tab = await program.new_page()
        await tab.goto(url)
        await appears("#state:not(:empty)")
        yield use


DRAWN = """async ([selector, count]) => {
    do await new Promise(requestAnimationFrame); while (document.querySelectorAll(selector).length < count);
}"""
INTERFACES = {client.__name__: client for client in (cli, stdio, http, page, browser, voice)}
