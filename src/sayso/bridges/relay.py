"""What every bridge has in common: a finished turn is passed on exactly once, and a guess never."""

import asyncio
from collections.abc import AsyncIterator

from sayso.core.language import Language, language, language_of
from sayso.mind.turn import Announcement, Turn


class Relay:
    """By itself it answers nothing, which is all that `--ear-only` needs."""

    costly_guesses = False

    def __init__(self, usual_language: str) -> None:
        self.announcements = asyncio.Queue[Announcement]()
        self.spoken: Language = language(usual_language)

    @property
    def working(self) -> bool:
        return False

    def take(self, turn: Turn) -> str:
        """Passes the turn on, and returns what Sayso itself has to say to it."""
        return ""

    def expect_turn(self) -> None:
        pass

    async def answer(self, turn: Turn) -> AsyncIterator[str]:
        await turn.confirmed.wait()
        if said := self._take_once(turn):
            yield said

    def replied(self, turn: Turn, heard: str, whole: bool) -> None:
        self._take_once(turn)  # the next turn may have cut this one's reply before it began

    def takes_as_answer(self, text: str) -> bool:
        return False

    def halts(self, text: str) -> bool:
        return self.means("halt", text)

    def means(self, meaning: str, text: str) -> bool:
        return language_of(text, self.spoken.code).means(meaning, text)

    def announce(self, text: str) -> Announcement:
        self.announcements.put_nowait(told := Announcement(text, Turn("", self.spoken.code)))
        return told

    def _take_once(self, turn: Turn) -> str:
        if turn.acted or not turn.text:
            return ""
        turn.acted, self.spoken = True, language_of(turn.text, turn.language)
        return self.take(turn)


def message(turn: Turn, with_audio_path: bool) -> str:
    """What the agent receives."""
    return f"{turn.text} [recording: {turn.audio_path}]" if with_audio_path and turn.audio_path else turn.text
