"""What passes between the ear and the conversation. Times are on the monotonic clock."""

from dataclasses import dataclass
from enum import Enum, auto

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


@dataclass(frozen=True)
class Unrecognised:
    """Somebody spoke, but the recogniser failed."""

    reason: str


Heard = SpeechStarted | Guess | Utterance | NothingHeard | Unrecognised


class Readiness(Enum):
    """How far the answer to the latest guess has got."""

    WAITING = auto()
    """It goes no further until the turn ends."""
    COMMAND = auto()
    """The same, and every word is understood as a whole command, so none is missing."""
    ROUTING = auto()
    """It has yet to reach the chat model, and needs the cores for that."""
    THINKING = auto()
    READY = auto()
    DOUBTED = auto()
    """This turn has been ended too soon once already."""
