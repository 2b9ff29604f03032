"""What Sayso says first. At most one remark waits, and only for a few seconds."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from typing import Protocol

from sayso.config.watch import SpeakFirstSettings
from sayso.core.language import Language, language_of
from sayso.engines.chat.protocol import Chat, ChatFailed
from sayso.guard import Run
from sayso.guard.audit import Audit
from sayso.memory.long_term import Memory
from sayso.memory.turn import USER
from sayso.mind.speaking_first import follow_up
from sayso.mind.speaking_first.manners import Manners
from sayso.mind.turn import Announcement, Turn
from sayso.mind.unless import unless

TICK_S = 0.25
STALE_S = 20
# The silence that a remark needs before it, and the longer one for a change of subject.
LULL_S, LONG_LULL_S = 3, 60
# A follow-up is for someone who is there: they arrived or spoke this recently.
PRESENT_S = 600


class Opening(Protocol):
    """The conversation, as someone who wants a word in it sees it."""

    def held(self) -> bool:
        """A call, a meeting, mute or the lock."""

    def busy(self) -> bool:
        """Somebody is speaking, or is about to."""

    async def say(self, announcement: Announcement) -> bool:
        """At once or not at all."""


@dataclass(frozen=True)
class Remark:
    kind: str
    text: str
    at: float
    untrusted: bool = True


class Remarks:
    def __init__(
        self,
        settings: SpeakFirstSettings,
        spoken: Language,
        opening: Opening,
        memory: Memory,
        chat: Callable[[], Awaitable[Chat]],
        audit: Audit,
        run: Run,
    ) -> None:
        self._settings, self._spoken, self._opening = settings, spoken, opening
        self._memory, self._chat, self._audit, self._run = memory, chat, audit, run
        self._manners = Manners(settings)
        self._waiting: Remark | None = None
        self._busy_at = self._present_at = time.monotonic()
        self._follow_up_at = 0.0

    def welcome(self) -> bool:
        return self._manners.allow(datetime.now()) and not self._opening.held()

    def about_screen(self, text: str, at: float) -> None:
        self._waiting = Remark("screen", text, at)

    def spotted(self, objects: list[str]) -> None:
        self.about_screen(self._spoken.say("spotted", objects=", ".join(objects)), time.monotonic())

    def user_arrived(self, away_s: float) -> None:
        self._present_at = time.monotonic()
        if 0 < 3600 * self._settings.greet_after_h <= away_s:
            self._waiting = Remark("greeting", self._spoken.say("welcome_back"), self._present_at, untrusted=False)

    def user_said(self, text: str) -> None:
        """They have moved on from whatever was waiting. To be told to stop is no encouragement."""
        self._waiting, self._present_at = None, time.monotonic()
        if not language_of(text, self._spoken.code).means("stop", text):
            self._manners.answered(datetime.now())

    async def run(self) -> None:
        self.user_arrived(await asyncio.to_thread(self._away_s))
        while True:
            await asyncio.sleep(TICK_S)
            now = time.monotonic()
            if self._opening.busy() or self._opening.held():
                self._busy_at = now
            if not self.welcome() or (self._waiting and now - self._waiting.at > STALE_S):
                self._waiting = None
            elif self._waiting and now - self._busy_at >= LULL_S:
                await self._say(self._waiting)
            elif now - max(self._busy_at, self._follow_up_at) >= LONG_LULL_S and now - self._present_at < PRESENT_S:
                self._follow_up_at = now
                with suppress(ChatFailed):  # nobody is waiting for it
                    await unless(lambda: self._opening.busy() or self._opening.held(), self._think_back())

    async def _say(self, remark: Remark) -> None:
        self._waiting = None
        code = language_of(remark.text, self._spoken.code).code
        if await self._opening.say(
            Announcement(remark.text, Turn("", code, remark=True, kept=False, untrusted=remark.untrusted))
        ):
            self._manners.spoke(datetime.now())
            await asyncio.to_thread(self._run.note, "remark", remark.kind)

    async def _think_back(self) -> None:
        chat = await self._chat()
        # A small model cannot tell a plan from a password.
        if not self._settings.follow_up or self._memory.private or chat.traits.small:
            return
        if fact := await asyncio.to_thread(follow_up.due, self._memory, self._was_raised):
            await asyncio.to_thread(self._run.note, "follow_up", fact.id)
            if question := await follow_up.question_about(fact, chat):
                self._waiting = Remark("follow-up", question, time.monotonic())

    def _was_raised(self, fact: str) -> bool:
        return bool(self._audit.events(action="follow_up", grep=fact, limit=1))

    def _away_s(self) -> float:
        """Since the user last spoke or was greeted. Someone new has not been away."""
        spoke = [stored.at for stored in self._memory.archive.newest(1, speaker=USER)]
        greeted = [event["time"] for event in self._audit.events(action="remark", grep="greeting", limit=1)]
        return time.time() - max(spoke + greeted, default=time.time())
