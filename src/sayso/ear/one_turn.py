"""One turn for somebody other than the conversation: `sayso listen`."""

import asyncio

from sayso.core.clock import BLOCK, Samples, samples
from sayso.core.errors import SaysoError
from sayso.core.events import Events, UtteranceReady
from sayso.ear.ear import LONGEST_TURN_S, Ear
from sayso.ear.heard import Heard, NothingHeard, Unrecognised, Utterance
from sayso.ear.wake.attention import FIRST_WORD_S
from sayso.engines.recogniser import Recogniser
from sayso.engines.turn_model import TurnModel

# How often a microphone that is lost in mid-turn is opened again.
RETAKES = 2
NO_MICROPHONE = "No microphone could be opened. `sayso devices` lists them."


class OneTurn:
    """It ends when the user does, or after `seconds` with the words so far."""

    def __init__(self, recogniser: Recogniser, turns: TurnModel | None, seconds: float | None) -> None:
        self.begun = asyncio.Event()
        """Set once sound is arriving, or once it is clear that none will."""
        self._ear = Ear(recogniser, turns, Events(), self._tell)
        self._first_word_by, self._end_by = samples(seconds or FIRST_WORD_S), samples(seconds or LONGEST_TURN_S)
        self._position = self._losses = 0
        self._ending = False
        self._over = asyncio.Event()
        self._outcome: UtteranceReady | SaysoError | None = None

    async def heard(self) -> UtteranceReady | None:
        """None if nobody spoke."""
        try:
            await self._over.wait()
        finally:
            self._ear.drop_turn()
        if isinstance(self._outcome, SaysoError):
            raise self._outcome
        return self._outcome

    def hear(self, block: Samples, device_number: int) -> None:
        self.begun.set()
        if self._ending:
            return
        self._ear.device_number = device_number
        self._ear.hear(block)
        self._position += BLOCK
        if self._position >= (self._end_by if self._ear.busy else self._first_word_by):
            self._end()

    def lose_microphone(self) -> None:
        self._losses += 1
        if not self._ear.busy:
            self.fail(NO_MICROPHONE)
        elif self._losses > RETAKES:
            self._end()

    def fail(self, reason: str) -> None:
        self._settle(SaysoError(reason))

    def _end(self) -> None:
        self._ending = True
        self._ear.end_turn()

    def _tell(self, heard: Heard) -> None:
        match heard:
            case Utterance(event):
                self._settle(event)
            case NothingHeard() if self._ending:  # Sooner, it was only a cough.
                self._settle(None)
            case Unrecognised(reason):
                self.fail(reason)

    def _settle(self, outcome: UtteranceReady | SaysoError | None) -> None:
        if not self._over.is_set():
            self._outcome, self._ending = outcome, True
            self.begun.set()
            self._over.set()
