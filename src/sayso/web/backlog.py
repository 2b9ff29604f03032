"""The conversation so far, as the lines that the page shows. It is kept only in memory."""

import time
from collections import deque
from itertools import islice
from typing import Any, Literal

from sayso.core import events as told
from sayso.guard.outcomes import encodable

Line = dict[str, Any]
Kind = Literal["spoken", "typed", "reply", "notice", "spotted", "result", "forgotten"]

MOST_LINES = 50_000
LINES_AT_ONCE = 60
LONGEST_TEXT = 200_000


class Backlog:
    """Lines have consecutive ids. One that changes is replaced, so that a viewer can tell it from the old."""

    def __init__(self) -> None:
        self.partial = ""
        self._lines = deque[Line](maxlen=MOST_LINES)
        self._next_id = 0
        self._reply_id = -1
        self._growing = self._interruptible = False

    @property
    def first_id(self) -> int:
        return self._next_id - len(self._lines)

    @property
    def reply(self) -> Line:
        """The latest, or nothing."""
        return self._lines[self._reply_id - self._next_id] if self._reply_id >= self.first_id else {"text": ""}

    def before(self, line_id: int | None = None) -> list[Line]:
        """The lines that lead up to that one, or the latest."""
        later = 0 if line_id is None else max(0, self._next_id - max(line_id, 0))
        return list(islice(reversed(self._lines), later, later + LINES_AT_ONCE))[::-1]

    def take(self, event: told.Event) -> None:
        match event:
            case told.Partial(text):
                self.partial = text
            case told.State("idle"):
                self.partial, self._interruptible = "", False
                self._end_reply()  # One that failed has had no last event.
            case told.UtteranceReady(text):
                self.partial = ""
                self.add("spoken", text)
            case told.Typed(text):
                self.add("typed", text)
            case told.Notice(text):
                self.add("notice", text)
            case told.Spotted(objects):
                self.add("spotted", ", ".join(objects))
            case told.ReplyText(piece):
                self._begin_reply()
                self._amend_reply(text=_shown(self.reply["text"] + piece))
            case told.Reply(text, tools):
                self._begin_reply()
                self._amend_reply(text=_shown(text), tools=list(tools))
                self._end_reply()
            case told.Interrupted(heard) if self._interruptible:
                self._interruptible = False
                self._amend_reply(heard=len(heard))
            case told.Latency():
                self._amend_reply(latency=event.record())

    def add(self, kind: Kind, text: str, **more: object) -> None:
        self._lines.append({"id": self._next_id, "kind": kind, "text": _shown(text), "at": time.time(), **more})
        self._next_id += 1

    def forget(self) -> None:
        """Any line may repeat what was forgotten in other words, so all go, with the rest of a reply under way."""
        self._lines.clear()
        self.partial = ""
        self.add("forgotten", "")

    def _begin_reply(self) -> None:
        if not self._growing:
            self._growing = self._interruptible = True
            self._reply_id = self._next_id
            self.add("reply", "", growing=True)

    def _end_reply(self) -> None:
        if self._growing:
            self._growing = False
            self._amend_reply(growing=False)

    def _amend_reply(self, **changes: object) -> None:
        if self._reply_id >= self.first_id:
            self._lines[self._reply_id - self._next_id] = self.reply | changes


def _shown(text: str) -> str:
    return str(encodable(text if len(text) <= LONGEST_TEXT else text[:LONGEST_TEXT] + "…"))
