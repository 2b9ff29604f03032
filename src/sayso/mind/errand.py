"""Work that the user asked for, which outlives the reply that started it.

While a reply is listening, the errand's words go into it. A reply does not wait long: it ends with an
acknowledgement, or is interrupted, and what the errand has to say after that is announced.
"""

import asyncio
from collections.abc import AsyncIterator

from sayso.core.language import Language
from sayso.mind.turn import Announcement, Turn
from sayso.mind.wording import acknowledgement


class Errand:
    def __init__(self, turn: Turn, spoken: Language, announcements: asyncio.Queue[Announcement], patient: bool) -> None:
        """The reply to a `patient` turn takes all that the errand has to say, however long that takes."""
        self.request = self.turn = turn
        self.spoken = spoken
        self.untrusted = self.called_off = False
        self._announcements, self._patient = announcements, patient
        self._reply: asyncio.Queue[str | None] | None = None
        self._said = False
        self._patience: asyncio.TimerHandle | None = None

    async def reply_to(self, turn: Turn) -> AsyncIterator[str]:
        """For the request, or for the answer to one of the errand's questions."""
        self.turn, self._said = turn, False
        turn.tools, turn.kept = self.request.tools, self.request.kept
        self._reply = pieces = asyncio.Queue[str | None]()
        try:
            while (piece := await pieces.get()) is not None:
                yield piece
        finally:
            if self._reply is pieces:
                self.end_reply()

    @property
    def is_heard(self) -> bool:
        """Whether a reply is listening."""
        return self._reply is not None

    def uses(self, tool: str) -> None:
        if tool not in self.request.tools:
            self.request.tools.append(tool)

    def acknowledge_after(self, seconds: float) -> None:
        if self._reply and not (self._patience or self._patient):
            self._patience = asyncio.get_running_loop().call_later(seconds, self._acknowledge)

    def say(self, piece: str) -> None:
        """Words in passing, which are dropped if no reply is listening."""
        if self._reply:
            self._reply.put_nowait(piece)
            self._said = True

    def tell(self, text: str, exit_status: int = 0, is_result: bool = True) -> Announcement:
        turn = self.turn
        if self._reply:
            self.say(f"\n{text}" if self._said else text)
            self._end_passage()
        else:
            turn = Turn("", self.spoken.code, tools=self.request.tools, kept=self.request.kept)
        turn.result, turn.untrusted = text if is_result else "", self.untrusted
        turn.exit_status = turn.exit_status or exit_status
        told = Announcement(text, turn, follows=self.turn if is_result else None)
        if turn is not self.turn:
            self._announcements.put_nowait(told)
        return told

    def end_reply(self) -> None:
        if self._patience:
            self._patience.cancel()
        if self._reply:
            self._reply.put_nowait(None)
        self._reply = self._patience = None

    def _end_passage(self) -> None:
        if self._patient:
            self.say("\n")
            self._said = False
        else:
            self.end_reply()

    def _acknowledge(self) -> None:
        if not self._said:
            self.say(acknowledgement(self.spoken))
        self.end_reply()
