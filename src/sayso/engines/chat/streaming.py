"""What every adapter does to a server's stream: time it, and keep the model's thinking out of the answer."""

import asyncio
from collections.abc import AsyncGenerator
from contextlib import aclosing

from sayso.engines.chat.protocol import ChatFailed, Piece, Text

OPEN, CLOSE = "<think>", "</think>"


class ThinkingFilter:
    """Drops <think>…</think> and the answer's leading white space, wherever the chunks are cut."""

    def __init__(self) -> None:
        self._held = ""
        self._thinking = False
        self._begun = False

    def feed(self, chunk: str) -> str:
        text, answer = self._held + chunk, ""
        while (tag := CLOSE if self._thinking else OPEN) in text:
            before, _, text = text.partition(tag)
            answer += "" if self._thinking else before
            self._thinking = not self._thinking
        start = text.rfind("<")
        cut = start if start >= 0 and tag.startswith(text[start:]) else len(text)
        self._held = text[cut:]
        answer += "" if self._thinking else text[:cut]
        answer = answer if self._begun else answer.lstrip()
        self._begun |= bool(answer)
        return answer

    def rest(self) -> str:
        return "" if self._thinking else self._held


async def answer(pieces: AsyncGenerator[Piece, None], timeout_s: float, server: str) -> AsyncGenerator[Piece, None]:
    """An adapter yields empty text for progress that is not the answer, and nothing for a keep-alive line."""
    thinking = ThinkingFilter()
    async with aclosing(pieces):
        while True:
            try:
                async with asyncio.timeout(timeout_s):
                    piece = await anext(pieces, None)
            except TimeoutError:
                raise ChatFailed(
                    "model_slow", f"{server} sent no word for {timeout_s:g} s (model.timeout_s)."
                ) from None
            if piece is None:
                break
            if not isinstance(piece, Text):
                yield piece
            elif text := thinking.feed(piece.text):
                yield Text(text)
    if rest := thinking.rest():
        yield Text(rest)
