"""What has been said: the prompt that a model is shown, and what goes into long-term memory."""

import asyncio
import re
from collections.abc import AsyncGenerator, Awaitable, Callable, Collection
from contextlib import aclosing, suppress

from sayso.engines.chat.protocol import Chat, ChatFailed, Message, Text
from sayso.memory.history import DATA_RULE
from sayso.memory.long_term import Memory
from sayso.mind.turn import Turn

IDLE_S = 30
SUMMARY_TOKENS = 256
_MARKS = re.compile(f" {re.escape(DATA_RULE)}|</?data>")


class Dialogue:
    def __init__(
        self, persona: str, memory: Memory, chat: Callable[[], Awaitable[Chat]], notify: Callable[[str], None]
    ) -> None:
        self.chat, self.history = chat, memory.history()
        self._system: Message = {"role": "system", "content": f"{persona} {DATA_RULE}"}
        self._memory, self._notify = memory, notify
        self._warming: asyncio.Task[None] | None = None
        self._folding: asyncio.Task[None] | None = None
        self._storing: asyncio.Task[None] | None = None

    @property
    def private(self) -> bool:
        return self._memory.private

    def context(self) -> list[Message]:
        return [self._system, *self.history.messages()]

    async def reply(self, said: str, memories: str) -> AsyncGenerator[str, None]:
        """Plain chat. Memories come last, so that all before them stays in the model's cache."""
        chat, silent = await self.chat(), True
        context, content = self.context(), f"{memories}\n{said}".strip()
        if context[-1]["role"] == "user":  # its reply was never heard, and roles must alternate
            content = f"{context.pop()['content']}\n{content}"
        async with aclosing(chat.stream(_fitted(chat, [*context, {"role": "user", "content": content}]))) as pieces:
            async for piece in pieces:
                if isinstance(piece, Text):
                    silent = False
                    yield piece.text
        if silent:
            raise ChatFailed("model_failed", f"{chat.name} gave an empty answer.")

    def memories(self, said: str, in_window: Collection[str], with_tools: bool) -> str:
        """Takes milliseconds, so call it from a thread.

        A model with tools in hand is reminded only of the user's own words. Those cannot be a page's orders, and so
        make no request need approval.
        """
        return self._memory.for_prompt(said, in_window, own_words=with_tools)

    def expect_turn(self) -> None:
        if self._folding:
            self._folding.cancel()
        if not self._warming or self._warming.done():
            self._warming = asyncio.create_task(self._warm())

    def record(self, turn: Turn, heard: str, whole: bool) -> None:
        if "forget" in turn.tools:
            return
        if turn.exit_status and not turn.tools:
            heard = heard.rpartition("\n")[0]  # The last line says that the model failed, which it might copy.
        # Some models refuse a history that they seem to have opened. Data counts as the user's side.
        if turn.text or (turn.untrusted and heard) or self.history.messages():
            self.history.add("user", turn.text)
            if turn.untrusted or (turn.result and not whole):
                self.history.add_data(", ".join(turn.tools) or "seen or recalled", turn.result or heard)
            self.history.add("assistant", heard)
        if turn.kept and not self.private:
            self._storing = asyncio.create_task(self._store(self._storing, turn, heard))

    def rest(self) -> None:
        """Sayso has fallen silent. If the silence lasts, older turns are folded into the summary."""
        if self._folding:
            self._folding.cancel()
        if self.history.wants_folding:
            self._folding = asyncio.create_task(self._fold())

    async def stored(self) -> None:
        """Returns once every finished turn is on disk."""
        if self._storing and not self._storing.done():
            await asyncio.wait([self._storing])

    async def keep_private(self, private: bool) -> None:
        await self.stored()
        if self.private and not private:
            self.history.clear()  # or a later reply could repeat it, and be stored
        self._memory.private = private

    async def aclose(self) -> None:
        for task in filter(None, [self._warming, self._folding]):
            task.cancel()
        await self.stored()

    async def _store(self, earlier: asyncio.Task[None] | None, turn: Turn, heard: str) -> None:
        if earlier:
            await asyncio.wait([earlier])
        if notice := await asyncio.to_thread(self._memory.keep_exchange, turn.text, heard):
            self._notify(notice)

    async def _warm(self) -> None:
        chat = await self.chat()
        await chat.warm(_fitted(chat, self.context()))

    async def _fold(self) -> None:
        await asyncio.sleep(IDLE_S)
        with suppress(ChatFailed):  # the next silence will do
            await self.history.fold(self._summarise)
        await self._warm()

    async def _summarise(self, request: str) -> str:
        stream = (await self.chat()).stream([{"role": "user", "content": request}], max_tokens=SUMMARY_TOKENS)
        async with aclosing(stream) as pieces:
            return "".join([piece.text async for piece in pieces if isinstance(piece, Text)])


def _fitted(chat: Chat, messages: list[Message]) -> list[Message]:
    """A small model copies the marks around data into its answers. In chat it has no tools for data to misuse."""
    if not chat.traits.small:
        return messages
    return [{**message, "content": _MARKS.sub("", message["content"])} for message in messages]
