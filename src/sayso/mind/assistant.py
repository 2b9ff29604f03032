"""Sayso's own mind: a chat model with a persona and a history."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import aclosing

from sayso.core.language import language
from sayso.engines.chat.protocol import Chat, ChatFailed, Message, Text
from sayso.memory.history import History
from sayso.mind.turn import Announcement, Turn


class Assistant:
    working = False

    def __init__(self, chat: Chat, persona: str, history: History, notify: Callable[[str], None]) -> None:
        self.announcements = asyncio.Queue[Announcement]()
        self.costly_guesses = chat.traits.paid or chat.traits.leaves_machine
        self._chat, self._persona, self._history, self._notify = chat, persona, history, notify
        self._warming: asyncio.Task[None] | None = None

    def expect_turn(self) -> None:
        if not self._warming or self._warming.done():
            self._warming = asyncio.create_task(self._chat.warm(self._context()))

    async def answer(self, turn: Turn) -> AsyncIterator[str]:
        try:
            async with aclosing(
                self._chat.stream([*self._context(), {"role": "user", "content": turn.text}])
            ) as pieces:
                async for piece in pieces:
                    if isinstance(piece, Text):
                        yield piece.text
        except ChatFailed as error:
            await turn.confirmed.wait()
            self._notify(str(error))
            yield "\n" + language(turn.language).say(error.kind)

    def replied(self, turn: Turn, heard: str, whole: bool) -> None:
        if not turn.repeated:
            self._history.add("user", turn.text)
            self._history.add("assistant", heard)

    def takes_as_answer(self, text: str) -> bool:
        return False

    def _context(self) -> list[Message]:
        return [{"role": "system", "content": self._persona}, *self._history.messages()]
