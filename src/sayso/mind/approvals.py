"""Putting the guard's plans to the user in conversation, one at a time."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass, field

from sayso.guard import Guard, Tier, Waiting
from sayso.mind.errand import Errand
from sayso.mind.question import Question
from sayso.mind.wording import word_outcome

POLL_S = 0.1


@dataclass
class Asking:
    errand: Errand
    question: Question
    answer: asyncio.Future[bool | None] = field(default_factory=asyncio.Future)


class Approvals:
    def __init__(self, guard: Guard, notify: Callable[[str], None]) -> None:
        self._guard, self._notify = guard, notify
        self._asking: Asking | None = None
        self._one_at_a_time = asyncio.Lock()

    @property
    def open(self) -> Asking | None:
        return self._asking if self._asking and not self._asking.answer.done() else None

    def move_on(self) -> None:
        """The user has said something else. A question that they have yet to hear is still to come."""
        if (asking := self.open) and asking.question.shown:
            asking.answer.set_result(None)

    async def ask(self, errand: Errand, waiting: Waiting) -> bool | None:
        """None if no answer came, which leaves the plan waiting, or if it was settled elsewhere."""
        text = await asyncio.to_thread(word_outcome, waiting, errand.spoken) or waiting.message
        question = Question(text, errand.spoken, final=waiting.plan.tier is Tier.IRREVERSIBLE)
        async with self._one_at_a_time:
            self._asking = asking = Asking(errand, question)
            if waiting.plan.detail:
                self._notify(waiting.plan.detail)
            told = errand.tell(text, is_result=False)
            question.put(told.turn)
            try:
                return await self._answer(asking, waiting)
            finally:
                self._asking = None
                told.withdraw()

    async def _answer(self, asking: Asking, waiting: Waiting) -> bool | None:
        while True:
            await asyncio.wait([asking.answer], timeout=POLL_S)
            if not asking.answer.done() and waiting.id not in await asyncio.to_thread(self._guard.waiting_runs):
                asking.question.drop()
                return None
            if asking.answer.done():
                return asking.answer.result()
            if asking.question.expired:
                asking.errand.tell(asking.errand.spoken.say("approval_expired"), is_result=False)
                return None
