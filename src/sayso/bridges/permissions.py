"""Putting an agent's requests to the user, one at a time.

Sayso's journal covers nothing that an agent does, so each request counts as final and takes the word "confirm".
Silence answers nothing: the agent waits, and a late "confirm" gets the question again.
"""

import re
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import PureWindowsPath

from sayso.bridges.dialects.protocol import Action, Request
from sayso.bridges.relay import Relay
from sayso.core.language import Language
from sayso.mind.question import Question, Verdict
from sayso.mind.reasons import MOST_WORDS, bare_words, word_command
from sayso.mind.turn import Announcement, Turn

_SHELL_WRAPPER = re.compile(r"^(?:/usr)?(?:/bin/)?(?:ba|z)?sh -l?c ")


@dataclass(frozen=True)
class Asking:
    request: Request
    question: Question
    told: Announcement


class Permissions:
    def __init__(self, agent: str, relay: Relay, show: Callable[[str], None]) -> None:
        self._agent, self._relay, self._show = agent, relay, show
        self._asking: Asking | None = None
        self._waiting: deque[Request] = deque()

    @property
    def question(self) -> Question | None:
        return self._asking.question if self._asking else None

    def ask(self, request: Request) -> None:
        self._waiting.append(request)
        self._ask_next()

    def judge(self, turn: Turn) -> Verdict:
        """To move on from a question is to decline. One that the user has yet to hear is still to come."""
        if not (asking := self._asking):
            return "other"
        verdict = asking.question.judge(turn)
        if verdict == "again":
            asking.question.put(turn)
        elif verdict != "other" or asking.question.shown:
            asking.request.answer(verdict == "yes")
            self.withdraw(asking.request.id)
        return verdict

    def withdraw(self, request_id: object) -> None:
        self._waiting = deque(request for request in self._waiting if request.id != request_id)
        if self._asking and self._asking.request.id == request_id:
            self._asking.told.withdraw()
            self._asking = None
            self._ask_next()

    def decline_all(self) -> None:
        while self._waiting:
            self._waiting.pop().answer(False)
        if self._asking:
            self._asking.request.answer(False)
            self.withdraw(self._asking.request.id)

    def _ask_next(self) -> None:
        if self._asking or not self._waiting:
            return
        request, spoken = self._waiting.popleft(), self._relay.spoken
        self._show(f"{self._agent} asks for permission:\n{request.action}")
        told = self._relay.announce(spoken.say("agent_asks", agent=self._agent, request=_word(request.action, spoken)))
        self._asking = Asking(request, Question(told.text, spoken, final=True), told)
        self._asking.question.put(told.turn)


def _word(action: Action, spoken: Language) -> str:
    subject = _SHELL_WRAPPER.sub("", action.subject)
    if action.kind == "run":
        return word_command(subject, spoken)
    if action.kind == "edit":
        subject = " ".join(PureWindowsPath(path).name for path in subject.splitlines())  # it knows both separators
    return spoken.say(f"agent_{action.kind}", words=" ".join(bare_words(subject)[:MOST_WORDS]))
