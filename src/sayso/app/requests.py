"""What other `sayso` commands ask of the running conversation. A request is cancelled if its asker hangs up."""

import asyncio
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from sayso.app.listen import between_cues
from sayso.app.say import SILENCING, check_speakable, not_speaking
from sayso.app.wake import wake_word
from sayso.audio.playback import Speaker
from sayso.config import Settings
from sayso.conversation import floor
from sayso.conversation.conversation import Conversation
from sayso.core.errors import BadUsage, SaysoError
from sayso.core.language import language_of
from sayso.ear.gate import Gate
from sayso.ear.holds import Holds
from sayso.ear.one_turn import OneTurn
from sayso.engines.recogniser import Recogniser
from sayso.engines.turn_model import TurnModel
from sayso.mind.turn import Announcement, Mind, Turn

POLL_S = 0.02


@dataclass
class Requests:
    settings: Settings
    gate: Gate
    conversation: Conversation
    mind: Mind
    speaker: Speaker
    holds: Holds
    recogniser: Recogniser
    turns: TurnModel | None
    _one_at_a_time: asyncio.Lock = field(default_factory=asyncio.Lock)
    _meeting_over: asyncio.Event = field(default_factory=asyncio.Event)

    async def answer(self, request: dict[str, Any]) -> Mapping[str, object]:
        match request:
            case {"do": "status"}:
                return {"state": self.conversation.shown_state(), "listen": self.gate.mode}
            case {"do": "listen", "seconds": int() | float() | None as seconds}:
                async with self._one_at_a_time:
                    return await self._listen(seconds)
            case {"do": "say", "text": str(text)}:
                async with self._one_at_a_time:
                    await self._say(text)
            case {"do": "end_meeting"}:
                self._meeting_over.set()
            case {"do": "meeting"}:
                await self._hold_for_meeting()
            case {"do": "wake"}:
                self.gate.learn(await asyncio.to_thread(wake_word, self.settings, self.recogniser))
            case _:
                raise BadUsage(f"The running Sayso does not know the request {request.get('do')!r}.")
        return {}

    async def _listen(self, seconds: float | None) -> Mapping[str, object]:
        await _until(lambda: bool(self.holds) or self._floor_is_free())
        with self.gate.lent_to(turn := OneTurn(self.recogniser, self.turns, seconds)):
            return await between_cues(turn, self.speaker)

    async def _say(self, text: str) -> None:
        check_speakable(text)
        await _until(lambda: bool(self._why_silent()) or self._floor_is_free())
        if not (reason := self._why_silent()):
            # As a repeat, it stays out of the history: these are not the assistant's own words.
            turn = Turn("", language_of(text, self.settings.language).code, repeated=True)
            self.mind.announcements.put_nowait(Announcement(text, turn))
            try:
                await turn.confirmed.wait()
                await _until(lambda: bool(self._why_silent()) or not self._announcing())
            finally:
                if self._announcing():
                    self.conversation.stop()
        if reason := reason or self._why_silent():
            raise SaysoError(reason)

    async def _hold_for_meeting(self) -> None:
        """The asker stays connected meanwhile, so the hold cannot outlive it."""
        self._meeting_over.clear()
        self.holds.replace("meeting", {"meeting": "a meeting that is being recorded"})
        try:
            await self._meeting_over.wait()
        finally:
            self.holds.replace("meeting", {})

    def _floor_is_free(self) -> bool:
        return self.conversation.state == floor.Idle() and not self.gate.pressed

    def _announcing(self) -> bool:
        return isinstance(state := self.conversation.state, floor.Replying | floor.Overlapping) and not state.asked

    def _why_silent(self) -> str | None:
        if hold := next((hold for hold in self.holds.current if hold.kind in SILENCING), None):
            return not_speaking(hold)
        if not self.conversation.speaks:
            return "The running Sayso has its voice off. Type `/voice on` there."
        return None if self.speaker.connected else "The running Sayso has no speaker."


async def _until(condition: Callable[[], bool]) -> None:
    while not condition():  # noqa: ASYNC110 - the conditions span the conversation, the holds and the audio thread
        await asyncio.sleep(POLL_S)
