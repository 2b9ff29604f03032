"""How quickly the web page follows the conversation, in headless Chromium on the same cores.

    python -m benchmarks.page speed   events, a long conversation, and a browser that has stalled
    python -m benchmarks.page mouth   the avatar's mouth against the sound
    python -m benchmarks.page reply   the first sound of a reply, with the page open and closed in turn
    python -m benchmarks.page open    `sayso talk --web --listen vad` with the page open, as a command for `room.py`

An event's time runs from `publish` to the end of the browser's frame that draws it. The loop's lateness is how long
a 1 ms sleep overruns while replies stream. The mouth's delay is the shift that best matches its openness in each frame
with the loudness recorded from a private PulseAudio server's speaker; below zero, the mouth leads. A reply is
timed from the end of a push-to-talk turn, and includes the scripted model's 200 ms.
"""

import asyncio
import json
import os
import subprocess
import sys
import tempfile
import time
from typing import Any

import numpy as np
from playwright.async_api import Browser, Page

from sayso.core import events as told
from sayso.core.clock import BLOCK, RATE, loudness
from sayso.desktop.keys import KeyEvent
from sayso.web.face import openness
from tests.support.model_server import Reply
from tests.support.page import chromium, served
from tests.support.pulse import RAW, SoundServer

REPLY = "Several writers have wondered the same thing for years, and never found a simple answer to it."
# Notes the time, and what `read` gives, at the end of each frame that follows a change to an element.
RECORD = """([selector, read]) => {
    const element = document.querySelector(selector);
    window.drawn = [];
    new MutationObserver(() => requestAnimationFrame(() => {
        const value = read === "text" ? element.lastChild.textContent : element.dataset[read];
        const channel = new MessageChannel();
        channel.port1.onmessage = () => drawn.push([Date.now() / 1000, value]);
        channel.port2.postMessage(0);
    })).observe(element, {attributes: true, childList: true});
}"""


def report(what: str, seconds: Any) -> None:
    median, p95, worst = np.percentile(seconds, [50, 95, 100]) * 1000
    print(f"{what}: median {median:.1f} ms, p95 {p95:.1f} ms, worst {worst:.1f} ms", flush=True)


async def opened(browser: Browser, url: str) -> Page:
    page = await browser.new_page()
    await page.goto(url)
    await page.locator("#state:not(:empty)").wait_for()
    return page


async def event_delays(page: Page, events: told.Events) -> list[float]:
    await page.evaluate(RECORD, ["#lines", "text"])
    for _ in range(100):
        events.notify(str(time.time()))
        await asyncio.sleep(0.053)
    return [at - float(sent) for at, sent in await page.evaluate("drawn")]


async def lateness(events: told.Events) -> list[float]:
    late = []
    for tick in range(3000):
        if tick % 10 == 0:
            events.publish(told.ReplyText("word ") if tick % 500 else told.Reply(REPLY, []))
        began = time.perf_counter()
        await asyncio.sleep(0.001)
        late.append(time.perf_counter() - began - 0.001)
    events.publish(told.State("idle"))
    return late


async def speed() -> None:
    async with chromium() as browser, served() as sayso:
        events = sayso.talk.events
        await asyncio.sleep(2)
        report("The loop's lateness, no page", await lateness(events))
        page = await opened(browser, sayso.url)
        report("An event, drawn", await event_delays(page, events))
        report("The loop's lateness, page open", await lateness(events))

        for number in range(10_000):
            for event in told.Typed(f"Question {number}?"), told.Reply(REPLY, []), told.Latency(90, 300, 350, 420):
                events.publish(event)
            await asyncio.sleep(0.0005)
        await asyncio.sleep(0.5)
        report("An event, drawn, after 10,000 turns", await event_delays(page, events))
        print("Elements in the page:", await page.locator("*").count())
        loads = []
        for _ in range(5):
            began = time.perf_counter()
            await page.reload()
            await page.locator("#lines li").first.wait_for()
            loads.append(time.perf_counter() - began)
        report("Opening the page, after 10,000 turns", loads)

        debugger = await page.context.new_cdp_session(page)
        await debugger.send("Debugger.enable")
        await debugger.send("Debugger.pause")
        report("The loop's lateness, page stalled", await lateness(events))


async def mouth() -> None:
    with SoundServer() as server:
        os.environ["PULSE_SERVER"] = server.address
        async with chromium() as browser, served(REPLY, devices=True) as sayso:
            page = await opened(browser, sayso.url)
            for _ in range(3):
                await page.evaluate(RECORD, [".avatar", "mouth"])
                tape = server.launch(
                    "parec", "-d", "speaker.monitor", *RAW, "--latency-msec=10", stdout=subprocess.PIPE
                )
                sayso.talk.conversation.type("Tell me something")
                began, levels = await asyncio.to_thread(listen, tape, seconds=7)
                times, values = np.array(await page.evaluate("drawn"), float).T
                moments = began + (np.arange(len(levels)) + 0.5) * BLOCK / RATE
                shown = {
                    ms: values[np.maximum(np.searchsorted(times, moments + ms / 1000) - 1, 0)]
                    for ms in range(-200, 200)
                }
                fit, ms = max((np.corrcoef(levels, shifted)[0, 1], ms) for ms, shifted in shown.items())
                print(f"The mouth is {ms} ms behind the sound (correlation {fit:.2f})", flush=True)


def listen(tape: Any, seconds: int) -> tuple[float, list[float]]:
    """When the recording began, going by the blocks that came soonest, and each block's loudness."""
    starts, levels = [], []
    for number in range(1, seconds * RATE // BLOCK):
        block = np.frombuffer(tape.stdout.read(4 * BLOCK), np.float32)
        starts.append(time.time() - number * BLOCK / RATE)
        levels.append(openness(loudness(block), 100))
    tape.kill()
    return float(np.percentile(starts, 5)), levels


async def reply() -> None:
    async with chromium() as browser, served(Reply(REPLY, delay_s=0.2, word_s=0.02)) as sayso:
        page, taken = await browser.new_page(), {"about:blank": [], sayso.url: []}
        for url in [*taken] * 11:
            await page.goto(url)
            await asyncio.sleep(0.4)
            with sayso.talk.events.watch() as queue:
                sayso.talk.key(KeyEvent.DOWN)
                await asyncio.sleep(sayso.speak("Tell me a story."))
                sayso.talk.key(KeyEvent.UP)
                while not isinstance(event := await queue.get(), told.Latency):
                    pass
            taken[url].append(event.first_sound_ms / 1000)
            sayso.talk.key(KeyEvent.CANCEL)
        for what, seconds in zip(("no page", "page open"), taken.values(), strict=True):
            report(f"First sound, {what}", seconds[1:])


async def with_the_page_open() -> None:
    command = [sys.executable, "-m", "sayso", "talk", "--web", "--listen", "vad", "--json"]
    async with chromium() as browser:
        sayso = await asyncio.create_subprocess_exec(*command, stdout=subprocess.PIPE)
        async for line in sayso.stdout or ():
            print(line.decode(), end="", flush=True)
            if (event := json.loads(line))["event"] == "web_ready":
                await opened(browser, event["url"])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(SAYSO_HOME=home, SAYSO_LANGUAGE="en")
        asyncio.run({"speed": speed, "mouth": mouth, "reply": reply, "open": with_the_page_open}[sys.argv[1]]())
