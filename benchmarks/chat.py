"""What the chat engines add to a reply: `python -m benchmarks.chat [servers] [embedded] [contended] [cancelled]`.

servers    A scripted server in another process answers at once. Each adapter is timed to its first word, and for each
           further word of 500, beside a bare socket that sends the same request. The prompt is 20 turns.
embedded   The default model answers eight questions as one conversation, after its system prompt was warmed.
contended  The same, while one other process keeps a core busy.
cancelled  The same, with a guess at each question sent first and cancelled after 50 ms.
"""

import asyncio
import json
import multiprocessing
import socket
import subprocess
import sys
import threading
from contextlib import suppress
from statistics import median
from time import perf_counter
from urllib.parse import urlsplit

from sayso.app.chat import open_chat
from sayso.config.model import ModelChoice
from sayso.engines.chat import catalogue
from sayso.engines.chat.protocol import Chat, Message, Text
from tests.support.model_server import ModelServer

WORDS, REQUESTS = 500, 30
HISTORY = [{"role": role, "content": "A sentence of the usual length, more or less."} for role in ("user", "assistant")]
PERSONA = "You are Sayso, a voice assistant. Your words are spoken aloud, so answer in one or two plain sentences."
QUESTIONS = [
    "What is the capital of Australia?",
    "Why is the sky blue?",
    "How long should I boil an egg?",
    "Tell me something about owls.",
    "Who wrote Pride and Prejudice?",
    "What is a good name for a cat?",
    "How does a fridge work?",
    "Thanks, that is all for now.",
]


def serve(urls: "multiprocessing.Queue[str]") -> None:
    with ModelServer(lambda request: "word " * request.body["max_tokens"]) as server:
        urls.put(server.url)
        threading.Event().wait()


def bare_request(connection: socket.socket, words: int) -> float:
    start = perf_counter()
    body = json.dumps({"model": "m", "stream": True, "max_tokens": words, "messages": HISTORY * 10}).encode()
    connection.sendall(b"POST /v1/chat/completions HTTP/1.1\r\nContent-Length: %d\r\n\r\n%b" % (len(body), body))
    received = b""
    while not received.endswith(b"\r\n0\r\n\r\n"):
        received = received[-8:] + connection.recv(1 << 16)
    return perf_counter() - start


async def timed(chat: Chat, messages: list[Message], max_tokens: int) -> tuple[float, float, list[str]]:
    """Seconds to the first word, seconds for each later one, and the words."""
    start, times, words = perf_counter(), [], []
    async for piece in chat.stream(messages, max_tokens=max_tokens):
        if isinstance(piece, Text):
            times.append(perf_counter())
            words.append(piece.text)
    return times[0] - start, (times[-1] - times[0]) / max(1, len(times) - 1), words


async def servers() -> None:
    urls: multiprocessing.Queue[str] = multiprocessing.Queue()
    multiprocessing.Process(target=serve, args=(urls,), daemon=True).start()
    url = urls.get()
    with socket.create_connection(("127.0.0.1", urlsplit(url).port)) as connection:
        first = median(bare_request(connection, 1) for _ in range(REQUESTS))
        each = median(bare_request(connection, WORDS) for _ in range(5)) / WORDS
    print(f"socket     first word {first * 1e3:.2f} ms, each word {each * 1e3:.3f} ms")
    for provider in ("openai", "anthropic"):
        start = perf_counter()
        async with open_chat(ModelChoice(base_url=url, name="m", provider=provider), "en", print) as chat:
            opened = perf_counter() - start
            firsts = [(await timed(chat, HISTORY * 10, 1))[0] for _ in range(REQUESTS)]
            each = median([(await timed(chat, HISTORY * 10, WORDS))[1] for _ in range(5)])
        print(
            f"{provider:10} first word {median(firsts) * 1e3:.2f} ms, each word {each * 1e3:.3f} ms, "
            f"first request {firsts[0] * 1e3:.2f} ms, opening {opened * 1e3:.0f} ms"
        )


async def embedded(guess_s: float = 0) -> None:
    start = perf_counter()
    choice = ModelChoice(name=catalogue.default_model(catalogue.this_machine(), "en"))
    async with open_chat(choice, "en", print) as chat:
        messages: list[Message] = [{"role": "system", "content": PERSONA}]
        await chat.warm(messages)
        ready, firsts, speeds = perf_counter() - start, [], []
        for question in QUESTIONS:
            if guess_s:
                with suppress(TimeoutError):
                    guess = [*messages, {"role": "user", "content": f"{question[:-8]}."}]
                    async with asyncio.timeout(guess_s):
                        await timed(chat, guess, 200)
            messages.append({"role": "user", "content": question})
            first, each, words = await timed(chat, messages, 24)
            messages.append({"role": "assistant", "content": "".join(words)})
            firsts.append(first * 1e3)
            speeds.append(1 / each)
    print(
        f"{chat.name}: ready in {ready:.2f} s, first token {median(firsts):.0f} ms (worst {max(firsts):.0f}), "
        f"{median(speeds):.1f} tokens/s"
    )


async def contended() -> None:
    with subprocess.Popen([sys.executable, "-c", "while True: pass"]) as rival:  # noqa: ASYNC220
        try:
            await embedded()
        finally:
            rival.kill()


async def cancelled() -> None:
    await embedded(guess_s=0.05)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (servers, embedded, contended, cancelled)}
    for name in sys.argv[1:] or parts:
        asyncio.run(parts[name]())
