"""The user's side of one turn: speaking, waiting, and judging what comes back."""

import time
from collections import Counter
from dataclasses import dataclass

from benchmarks.soak.room import Clip
from benchmarks.soak.subject import Event, Miss, Subject
from benchmarks.soak.world import World
from sayso.core.language import language
from tests.support.model_server import Reply
from tests.support.spoken import speech

ENGLISH = language("en")
MESSAGES = ENGLISH.data["messages"]
MODEL_FAILURES = tuple(text for name, text in MESSAGES.items() if name.startswith("model_"))
ACKNOWLEDGEMENTS = MESSAGES["acknowledgements"].split(";")

SHORT_REPLIES = ("True.", "Quite.", "Indeed.", "Fine.", "Good.", "Nice.")
LONG_REPLY = Reply(
    "Well, there is much to tell, and " + "then it goes on and on, and " * 20 + "that is all.", word_s=0.1
)
CLEAR_SENTENCE = "Tell me something about the ocean."
# The embedded model talks at length whatever it is asked.
STORY = "Tell me a long story."

NOTICE_S = 3
# Speech any sooner after the first sound counts as more of the same turn.
HEARING_S = 0.8
TRIES = 3


class Retake(Exception):
    """A scene has missed its moment or its words, which is no fault. It is begun again."""


@dataclass(frozen=True)
class Answer:
    transcript: str
    text: str
    tools: list[str]

    @property
    def model_failed(self) -> bool:
        return self.text.endswith(MODEL_FAILURES)


class User:
    def __init__(self, world: World, sayso: Subject, embedded: bool, tally: Counter[str]) -> None:
        self.world, self.sayso, self.tally = world, sayso, tally
        self.turns = 0
        self.answer_s = 45 if embedded else 20
        self._embedded = embedded

    @property
    def mark(self) -> int:
        """Where the next event will be."""
        return len(self.sayso.events)

    def chat(self, clip: Clip | None = None) -> Answer:
        """A turn for the model, which must be working."""
        answer = self.turn(clip or self.world.room.remark())
        if answer.model_failed:
            raise Miss(f"the model is up, but Sayso said {answer.text!r}")
        return answer

    def request(self, text: str, tool: str, tries: int = TRIES) -> Answer:
        """Says it again if it was misheard. The right words with the wrong tool are a fault."""
        for _ in range(tries):
            answer = self.turn(self.world.room.request(text))
            if tool in answer.tools:
                return answer
            if _same_words(answer.transcript, text):
                raise Miss(f"{answer.transcript!r} did not reach {tool}: Sayso said {answer.text!r}")
        raise Retake

    def turn(self, clip: Clip) -> Answer:
        self.world.model.script = [self.world.chance.choice(SHORT_REPLIES)]
        mark = self.say(clip)
        if self._embedded:
            self.sayso.expect("a reply", self.answer_s, lambda: self.sayso.since(mark, "reply"))
            self.hear_a_little(mark)
            self.sayso.type("/stop")
        return self.answer(mark)

    def start_long_reply(self) -> int:
        """Returns while it is both spoken and still being written."""
        self.world.model.script = [LONG_REPLY]
        mark = self.say(self.world.room.request(STORY))
        self.hear_a_little(mark)
        if self.sayso.since(mark, "reply"):
            raise Retake
        return mark

    def say(self, clip: Clip) -> int:
        """Returns the mark of the turn that Sayso took, once it has stopped listening."""
        self.turns += 1
        self.tally["turns"] += 1
        self.sayso.note(f"turn {self.tally['turns']}: {clip.text}")
        start = self.mark
        self.world.room.server.say(clip.sound)
        if heard := self._listened_since(start):
            right = _same_words(" ".join(event["transcript"] for event in heard), clip.text)
            self.tally["heard word for word" if right else "misheard"] += 1
        else:
            self.tally["not heard"] += 1
            self.sayso.note(f"once more: {CLEAR_SENTENCE}")
            self.world.room.server.say(speech(CLEAR_SENTENCE))
            if not (heard := self._listened_since(start)):
                raise Miss("Sayso has gone deaf")
        return self.sayso.events.index(heard[-1], start)

    def answer(self, mark: int, aloud: bool = True) -> Answer:
        """Waits until it has been given in full."""
        sayso = self.sayso

        def given() -> Event | None:
            replies = sayso.since(mark, "reply")
            final = replies and replies[-1]["text"].strip() not in ACKNOWLEDGEMENTS
            return replies[-1] if final and sayso.state == "idle" else None

        reply = sayso.expect("an answer", self.answer_s, given)
        if aloud and not sayso.since(mark, "latency"):
            raise Miss(f"{reply['text']!r} was shown, but not spoken")
        return Answer(sayso.events[mark]["transcript"], reply["text"].strip(), reply["tools"])

    def hear_a_little(self, mark: int) -> None:
        self.sayso.expect("the first sound", self.answer_s, lambda: self.sayso.since(mark, "latency"))
        time.sleep(HEARING_S)

    def wait_for_quiet(self) -> None:
        self.sayso.expect("quiet", self.answer_s, lambda: self.sayso.state == "idle")

    def _listened_since(self, mark: int) -> list[Event]:
        sayso = self.sayso
        sayso.within(NOTICE_S, lambda: any(event["state"] == "listening" for event in sayso.since(mark, "state")))
        sayso.expect("the turn to end", self.answer_s, lambda: sayso.state != "listening")
        return sayso.since(mark, "utterance_ready")


def _same_words(heard: str, said: str) -> bool:
    return ENGLISH.words(heard) == ENGLISH.words(said)
