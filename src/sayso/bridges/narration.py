"""An agent's prose, spoken as it streams. What the user cuts off is still shown."""

import asyncio
from collections.abc import AsyncIterator, Callable
from dataclasses import dataclass, field

from sayso.mind.turn import Announcement, Turn


@dataclass
class Passage:
    """What the agent says between two tool calls."""

    turn: Turn
    unread: list[str] = field(default_factory=list)
    over: bool = False
    cut: bool = False
    changed: asyncio.Event = field(default_factory=asyncio.Event)

    def take(self) -> str:
        text, self.unread = "".join(self.unread), []
        return text

    async def pieces(self) -> AsyncIterator[str]:
        while not self.cut and (self.unread or not self.over):
            if self.unread:
                yield self.take()
            else:
                self.changed.clear()
                await self.changed.wait()


class Narration:
    def __init__(self, announcements: asyncio.Queue[Announcement], show: Callable[[str], None]) -> None:
        self._announcements, self._show = announcements, show
        self._growing: Passage | None = None
        self._unheard: dict[Turn, Passage] = {}

    def add(self, text: str, language: str) -> None:
        if not self._growing:
            if text.isspace():
                return
            self._growing = passage = Passage(Turn("", language))
            self._unheard[passage.turn] = passage
            self._announcements.put_nowait(Announcement("", passage.turn, passage.pieces()))
        self._growing.unread.append(text)
        self._growing.changed.set()

    def end_passage(self) -> None:
        if passage := self._growing:
            self._growing, passage.over = None, True
            passage.changed.set()
            if passage.cut:
                self._show_rest(passage)

    def replied(self, turn: Turn, whole: bool) -> None:
        if turn in self._unheard and not whole:
            self.hush()
        self._unheard.pop(turn, None)

    def hush(self) -> None:
        """Nothing that the agent has begun to say is spoken any further. Its next passage is."""
        for passage in self._unheard.values():
            passage.cut = True
            passage.changed.set()
            if passage.over:
                self._show_rest(passage)
        self._unheard.clear()

    def _show_rest(self, passage: Passage) -> None:
        if rest := passage.take().strip():
            self._show(rest)
