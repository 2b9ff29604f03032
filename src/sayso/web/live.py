"""Keeps the board up to date with the conversation."""

import asyncio
import time

from sayso.app.talk import Talk
from sayso.core import events as told
from sayso.memory.long_term import Memory
from sayso.web import face
from sayso.web.backlog import Backlog, Kind
from sayso.web.board import Board

FRAME_S = 1 / 50
# While there is no reply. Each frame that the browser draws takes the processor from the ear.
RESTING_FRAME_S = 1 / 10
MOUTH_STEPS, EAR_STEPS = 12, 3
# How long a reply's mood and caption outlast it.
LINGER_S = 4


class Live:
    def __init__(self, talk: Talk, memory: Memory, board: Board, language: str) -> None:
        self.backlog = Backlog()
        self._talk, self._memory, self._board, self._language = talk, memory, board, language
        self._awake = self._watching = False
        self._replied_at = -float(LINGER_S)
        self._stirred = asyncio.Event()
        self._post_lines()
        self._post_frame()

    async def follow(self, queue: asyncio.Queue[told.Event]) -> None:
        while True:
            match event := await queue.get():
                case told.Awake(awake):
                    self._awake = awake
                case told.Watching(on):
                    self._watching = on
                case told.ReplyText() | told.Reply():
                    self._replied_at = time.monotonic()
            self.backlog.take(event)
            if queue.empty():
                self._post_lines()

    async def animate(self) -> None:
        """Sound and the talk key raise no events, so they are looked at for as long as anyone is watching."""
        loop = asyncio.get_running_loop()
        while await self._board.watched.wait():
            self._stirred.clear()
            self._post_frame()
            resting = self._talk.conversation.shown_state() in ("idle", "listening")
            next_frame = loop.call_later(RESTING_FRAME_S if resting else FRAME_S, self._stirred.set)
            await self._stirred.wait()
            next_frame.cancel()

    def stir(self) -> None:
        self._stirred.set()

    def note(self, kind: Kind, text: str) -> None:
        self.backlog.add(kind, text)
        self._post_lines()

    def forget(self) -> None:
        self.backlog.forget()
        self._post_lines()
        self._post_frame()

    def _post_lines(self) -> None:
        self._board.post(lines=self.backlog.before(), first_line=self.backlog.first_id, partial=self.backlog.partial)
        self.stir()

    def _post_frame(self) -> None:
        gate, conversation, speaker = self._talk.gate, self._talk.conversation, self._talk.sound.speaker
        state = "listening" if gate.pressed else conversation.shown_state()
        if state == "idle" and self._awake:
            state = "listening"
        elif state == "speaking":
            self._replied_at = time.monotonic()
        lingering = state in ("speaking", "idle") and time.monotonic() - self._replied_at < LINGER_S
        reply = self.backlog.reply["text"][: self.backlog.reply.get("heard")] if lingering else ""
        self._board.post(
            status={
                "holds": [{"kind": hold.kind, "cause": hold.cause} for hold in gate.holds],
                "mode": gate.mode,
                "pressed": gate.pressed,
                "aloud": conversation.speaks,
                "private": self._memory.private,
            },
            face={
                "state": state,
                "mood": face.mood(reply, self._language),
                "muted": bool(gate.holds),
                "watching": self._watching,
            },
            mouth=face.openness(speaker.level if state == "speaking" else 0, MOUTH_STEPS),
            ear=face.openness(gate.ear.level if state == "listening" and gate.is_open else 0, EAR_STEPS),
            caption=face.caption(conversation.heard if reply and state == "speaking" else reply),
        )
