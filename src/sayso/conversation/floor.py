"""Who has the floor: a pure state machine.

            speech                 a turn
    Idle ----------> Listening ------------> Replying <-----------+
     ^                   ^                    |   |               | a cough, "mm-hm"
     |                   |   real words       |   | speech        |
     |                   +--------------------|-- Overlapping ----+
     +----------------------------------------+
                    the reply is over

Any sound over a reply pauses it at once. Only words decide whether it then goes on or is cut. While the user has
the floor, replies are prepared on guesses; nothing of them is heard or done until `Answer`.

If the user goes on just after their turn was taken, it was taken too soon. The reply is withdrawn, and what they
had said is carried in `earlier` to be answered together with the rest.
"""

from dataclasses import dataclass

from sayso.core.language import join

# States


@dataclass(frozen=True)
class Idle:
    pass


@dataclass(frozen=True)
class Listening:
    earlier: str = ""


@dataclass(frozen=True)
class Replying:
    asked: str


@dataclass(frozen=True)
class Overlapping:
    asked: str
    too_soon: bool


# Inputs


@dataclass(frozen=True)
class Sound:
    """The user began to speak. `too_soon`: the reply had hardly begun, and has done nothing yet."""

    too_soon: bool = False


@dataclass(frozen=True)
class Words:
    """Enough of a turn that is still going on to know that it is one."""

    text: str


@dataclass(frozen=True)
class Said:
    text: str
    adds_to: str = ""
    """The last turn, if the user asked to add to it."""


@dataclass(frozen=True)
class NoTurn:
    """The sound was a cough, "mm-hm" or an echo."""


@dataclass(frozen=True)
class Hush:
    """The user wants the reply to stop, and no other."""


@dataclass(frozen=True)
class News:
    """Sayso has something to say unasked. Only offered when the floor is free."""


@dataclass(frozen=True)
class ReplyOver:
    pass


# Effects


@dataclass(frozen=True)
class Prepare:
    text: str


@dataclass(frozen=True)
class Answer:
    text: str


@dataclass(frozen=True)
class Pause:
    pass


@dataclass(frozen=True)
class Resume:
    pass


@dataclass(frozen=True)
class Cut:
    """End the reply. History keeps what was heard of it."""


@dataclass(frozen=True)
class Withdraw:
    """End the reply as if it had never begun."""


State = Idle | Listening | Replying | Overlapping
Input = Sound | Words | Said | NoTurn | Hush | News | ReplyOver
Effect = Prepare | Answer | Pause | Resume | Cut | Withdraw


def step(state: State, heard: Input) -> tuple[State, list[Effect]]:
    match state, heard:
        case Idle(), Sound():
            return Listening(), []
        case Idle(), News():
            return Replying(""), []
        case Idle(), Said(text, adds_to):
            whole = join([adds_to, text])
            return Replying(whole), [Answer(whole)]

        case Listening(earlier), Words(text):
            return state, [Prepare(join([earlier, text]))]
        case Listening(earlier), Said(text, adds_to):
            return step(Idle(), Said(text, earlier or adds_to))
        case Listening(earlier), NoTurn() if earlier:
            return step(Idle(), Said(earlier))
        case Listening(), NoTurn() | Hush():
            return Idle(), []

        case Replying(asked), Sound(too_soon):
            return Overlapping(asked, too_soon), [Pause()]
        case Replying(), Said():
            state, effects = step(Idle(), heard)
            return state, [Cut(), *effects]
        case Replying(), ReplyOver():
            return Idle(), []
        case Replying() | Overlapping(), Hush():
            return Idle(), [Cut()]

        case Overlapping(asked), NoTurn():
            return Replying(asked), [Resume()]
        case Overlapping(asked, too_soon), Words() | Said():
            state, effects = step(Listening(asked if too_soon else ""), heard)
            return state, [Withdraw() if too_soon else Cut(), *effects]
        case Overlapping(), ReplyOver():
            return Listening(), []
    return state, []
