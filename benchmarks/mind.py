"""What the mind adds to a turn, and how long it holds up the event loop.

The real mind answers typed turns, with a scripted model on loopback and a scratch home. Chat is timed from the
start of `answer` until the model's server has the request. An instant answer is started on a guess and timed from
the turn's confirmation to its text. So is the acknowledgement of a slow tool, for which the weather service is a
socket that never answers. Meanwhile a task asks to run every millisecond, and notes how late it is. The first turn
of each kind is shown apart, since users meet that one too.
"""

import asyncio
import os
import socket
import statistics
import tempfile
import time

from sayso import config
from sayso.app.mind import open_mind
from sayso.core.language import language
from sayso.core.tasks import beside
from sayso.mind.turn import Mind, Turn
from tests.support.model_server import ModelServer, Request

TURNS = 40
TICK_S = 0.001
# Each has words of its own, as in real talk, and is written as a recogniser would write it.
CHAT = [f"{text.capitalize()}." for text in language("en").data["phrases"]["chat"] if len(text) > 36][:TURNS]
REQUESTS = {
    "time": ["What time is it?", "What's the date today?", "What time is it in Tokyo?"] * (TURNS // 3),
    "timer": [f"Set a timer for {minutes} minutes." for minutes in range(5, TURNS)],
    "slow tool": ["What's the weather in Bergen?"] * 5,
}


async def take(mind: Mind, text: str) -> tuple[float, float, float]:
    """When the turn began, was confirmed, and had its first word."""

    async def reply() -> float:
        pieces = [(time.perf_counter(), piece) async for piece in mind.answer(turn)]
        mind.replied(turn, "".join(piece for _, piece in pieces), whole=True)
        return pieces[0][0]

    turn, began = Turn(text, "en"), time.perf_counter()
    replying = asyncio.create_task(reply())
    await asyncio.sleep(0.1)
    confirmed = time.perf_counter()
    turn.confirmed.set()
    first_word = await replying
    await asyncio.sleep(0.05)
    return began, confirmed, first_word


def report(name: str, seconds: list[float]) -> None:
    first, median, worst = (1000 * each for each in (seconds[0], statistics.median(seconds), max(seconds)))
    print(f"{name:<36} first {first:5.1f} ms, median {median:5.1f} ms, worst {worst:5.1f} ms")


async def main() -> None:
    arrivals: list[float] = []
    lateness: list[float] = []

    def scripted(_: Request) -> str:
        arrivals.append(time.perf_counter())
        return "It is the sum of two others."

    async def tick() -> None:
        while True:
            before = time.perf_counter()
            await asyncio.sleep(TICK_S)
            lateness.append(time.perf_counter() - before - TICK_S)

    with (
        ModelServer(scripted) as server,
        tempfile.TemporaryDirectory() as home,
        socket.create_server(("127.0.0.1", 0)) as silent,
    ):
        os.environ["SAYSO_WEATHER__GEOCODING_URL"] = f"http://127.0.0.1:{silent.getsockname()[1]}"
        os.environ.update(SAYSO_HOME=home, SAYSO_LANGUAGE="en", SAYSO_MODEL__BASE_URL=server.url)
        async with open_mind(config.load(), print) as mind, beside(tick()):
            starts = [(await take(mind, text))[0] for text in CHAT]
            report(
                "chat: until the model's request", [end - start for start, end in zip(starts, arrivals, strict=True)]
            )
            for kind, texts in REQUESTS.items():
                moments = [await take(mind, text) for text in texts]
                report(f"{kind}: from confirmation to text", [word - confirmed for _, confirmed, word in moments])
    usual = statistics.quantiles(lateness, n=1000)[-1]
    print(f"event loop late by {1000 * usual:.1f} ms at the 99.9th percentile, {1000 * max(lateness):.1f} ms at worst")


if __name__ == "__main__":
    asyncio.run(main())
