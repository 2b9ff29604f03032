"""What passes between a conversation and the mind that answers it."""

import asyncio
from collections.abc import AsyncIterator
from dataclasses import dataclass, field
from typing import Literal, Protocol


class Confirmation(asyncio.Event):
    awaited = False
    """Whether the answer has got as far as it can on a guess."""

    async def wait(self) -> Literal[True]:
        self.awaited = True
        return await super().wait()


@dataclass(eq=False)
class Turn:
    """What the user said. With no text, it stands for something that Sayso says unasked."""

    text: str
    language: str
    spoken_at: float | None = None
    """When the user began to say it, on the monotonic clock. None if it was typed. Known once it is confirmed."""
    audio_path: str | None = field(default=None, kw_only=True)
    """Its recording, if those are kept. Known once it is confirmed."""
    confirmed: Confirmation = field(default_factory=Confirmation)
    """Until it is set, the turn is a guess, and answering it must have no side effect."""
    tools: list[str] = field(default_factory=list)
    routing: bool = False
    """Set by the mind while it works out what is asked for, and what that brings to mind."""
    is_command: bool = False
    """Set by the mind if every word is understood as a whole command, which shows that no more words are needed."""
    acted: bool = False
    """Set by the mind once answering has changed something, so that the turn is never answered a second time."""
    repeated: bool = False
    """Its reply is old text, now spoken because the call that it came in has ended. History has it already."""
    remark: bool = False
    """Nobody asked for it, so it is dropped for a call or mute, never saved for later."""
    kept: bool = True
    """Whether it may go into long-term memory."""
    result: str = ""
    """The whole of what its reply has to report, such as a tool's answer. It is not lost if the reply is cut."""
    untrusted: bool = False
    """The result may repeat what strangers wrote."""
    exit_status: int = 0
    stopped: bool = False
    """The user stopped its reply on purpose, so its result stays shown and is not told again."""
    moot: asyncio.Event = field(default_factory=asyncio.Event)
    """Set by the mind to end its reply, which there is no longer any point in saying."""


@dataclass
class Announcement:
    """To be said at the next free moment."""

    text: str
    turn: Turn
    pieces: AsyncIterator[str] | None = None
    """In place of `text`, for words that are still coming."""
    follows: Turn | None = None
    """The turn that it is the result of, whose reply may still be playing."""

    def withdraw(self) -> None:
        """If its moment has not come yet, nothing will be said."""
        self.text = self.turn.result = ""


class Mind(Protocol):
    announcements: asyncio.Queue[Announcement]
    costly_guesses: bool
    """Whether answering a guess costs money, or sends words off the machine."""

    @property
    def working(self) -> bool:
        """Whether an announcement is still to be expected from work that the user asked for."""

    def expect_turn(self) -> None:
        """The user has begun to speak."""

    def answer(self, turn: Turn) -> AsyncIterator[str]:
        """The reply's text as it comes. An interruption cancels this, so work that must finish runs elsewhere."""

    def replied(self, turn: Turn, heard: str, whole: bool) -> None:
        """Called once for each confirmed turn and announcement, with as much of its reply as reached the user."""

    def takes_as_answer(self, text: str) -> bool:
        """Whether these words mean something just now, even though they look like "mm-hm" or "stop"."""
