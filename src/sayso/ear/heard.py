"""What the ear tells the conversation. Times are on the monotonic clock."""

from dataclasses import dataclass

from sayso.core.events import UtteranceReady


@dataclass(frozen=True)
class SpeechStarted:
    at: float


@dataclass(frozen=True)
class Guess:
    """What the user said, should the turn end here. `firm`: they have really paused, not just drawn breath."""

    text: str
    language: str
    firm: bool


@dataclass(frozen=True)
class Utterance:
    event: UtteranceReady
    started: float
    ended: float
    continues: bool = False
    """The user asked for this to be added to their last turn."""


@dataclass(frozen=True)
class NothingHeard:
    pass


Heard = SpeechStarted | Guess | Utterance | NothingHeard
