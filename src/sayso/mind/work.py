"""The tool layer: carries out errands through the guard, directly or with a model, and tells how they went."""

import asyncio
import threading
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from typing import Any

from sayso.core.errors import SaysoError
from sayso.core.language import Language
from sayso.engines.chat.protocol import ChatFailed
from sayso.guard import Caller, Done, Guard, Outcome, Progress, Tier, Undone, Waiting
from sayso.mind.errand import Errand
from sayso.mind.goal import Call, Ending, Face, Goal, Unclear, Worker
from sayso.mind.reasons import word_failure
from sayso.mind.threads import in_own_thread
from sayso.mind.wording import word_outcome, word_summary, word_undone

Approve = Callable[[Errand, Waiting], Awaitable[bool | None]]

# How long a tool may show no progress. One that runs programs has a time limit of its own.
STALL_S = {Tier.FREE: 30, Tier.UNDOABLE: 120, Tier.IRREVERSIBLE: None}
# Of a result that can only be shown, such as a command's output.
SHOWN_CHARACTERS = 4000
# What "undo that" can mean: nothing older, and nothing from before a change that has no undo.
RECENT_S, RECENT_RUNS = 3600, 50
NO_UNDO = ("timer", "remember", "forget")


class Work:
    def __init__(
        self,
        guard: Guard,
        worker: Callable[[], Awaitable[Worker]],
        face: str,
        approve: Approve,
        notify: Callable[[str], None],
    ) -> None:
        self.worker = worker
        self._guard, self._face, self._approve, self._notify = guard, face, approve, notify

    async def call(self, errand: Errand, tool: str, arguments: dict[str, Any], asked: str, guessed: bool) -> Outcome:
        """For arguments in the user's own words. If they were `guessed`, the tool asks before it sends them out."""
        errand.uses(tool)
        outcome = await self._guarded(errand, tool, partial(self._guard.call, tool, arguments), guessed)
        await self._see_through(errand, outcome, asked)
        return outcome

    async def pursue(self, errand: Errand, goal: Goal, begin: Callable[[], Awaitable[None]]) -> None:
        """The model may start on a guess. `begin` is awaited before anything is done."""
        worker = await self.worker()
        small, answers, tier = worker.chat.traits.small, list[bool | None](), Tier.FREE

        def progress(update: Call | Progress | Outcome) -> None:
            nonlocal tier
            if isinstance(update, Call):
                errand.uses(update.tool)
                tool = self._guard.tool(update.tool)
                tier, errand.untrusted = tool.tier, errand.untrusted or tool.untrusted
            _allow(limit, STALL_S[tier] if isinstance(update, Call | Progress) else None)

        async def approve(waiting: Waiting, tainted: bool) -> bool | None:
            _allow(limit, None)
            # A small model's goal ends with its one call, so that plan is put to the user afterwards.
            if small or None in answers:
                return None
            answers.append(await self._approve(errand, waiting))
            return answers[-1]

        was_heard = errand.is_heard  # or an earlier request's answer has ended the reply
        async with asyncio.timeout(None) as limit:
            face = Face(self._face, approve, progress=progress, speak=errand.say, confirmed=begin)
            ending = await worker.pursue(goal, face)
        errand.untrusted |= ending.untrusted
        if False in answers:
            errand.tell(errand.spoken.say("left_as_is"))
        elif ending.error:
            await errand.request.confirmed.wait()
            self.tell_failure(errand, ending.error, ending.exit_status)
        elif small and ending.outcomes:
            await self._see_through(errand, ending.outcomes[-1], goal.text, ending.text)
        elif not ((ending.spoken and was_heard) or None in answers):
            errand.tell(_answer(ending, errand.spoken), ending.exit_status)

    async def undo(self, errand: Errand) -> None:
        errand.uses("undo")
        undone = await in_own_thread(self._undo_latest)
        errand.tell(word_undone(undone, errand.spoken) if undone else errand.spoken.say("nothing_to_undo"))

    def tell_failure(self, errand: Errand, error: Exception, exit_status: int = 1) -> None:
        match error:
            case ChatFailed(kind=kind):
                self._notify(str(error))
                text = errand.spoken.say(kind)
            case Unclear():
                text = errand.spoken.say("no_details")
            case TimeoutError():
                text = errand.spoken.say("tool_timed_out")
            case SaysoError():
                text = word_failure(str(error), errand.spoken, denied=exit_status == 3)
            case _:
                self._notify(f"The request failed: {error!r}")
                text = errand.spoken.say("failed", reason="").strip()
        errand.tell(text, exit_status)

    async def _see_through(self, errand: Errand, outcome: Outcome, asked: str, answer: str = "") -> None:
        while isinstance(outcome, Waiting):
            approved = await self._approve(errand, outcome)
            if approved is None:
                return
            outcome = await self._guarded(errand, outcome.tool, partial(self._guard.settle, outcome, approved))
            answer = ""
            if not approved:
                errand.tell(errand.spoken.say("left_as_is"))
                return
        text = word_outcome(outcome, errand.spoken, asked)
        if not text and answer in ("", outcome.message):
            text = word_summary(outcome, errand.spoken)
            if isinstance(outcome, Done) and outcome.result.text:
                self._notify(outcome.result.text[:SHOWN_CHARACTERS].rstrip())
        errand.tell(text or answer, outcome.exit_status)

    async def _guarded(
        self, errand: Errand, name: str, work: Callable[[Caller], Outcome], tainted: bool = False
    ) -> Outcome:
        loop, cancel = asyncio.get_running_loop(), threading.Event()

        def run() -> Outcome:
            tool = self._guard.tool(name)  # the first use imports it
            errand.untrusted |= tool.untrusted

            def progress(_: Progress | None = None) -> None:
                loop.call_soon_threadsafe(_allow, limit, STALL_S[tool.tier])

            progress()
            return work(Caller(self._face, cancel=cancel, progress=progress, tainted=tainted))

        async with asyncio.timeout(None) as limit:
            return await in_own_thread(run, cancel)

    def _undo_latest(self) -> Undone | None:
        for run in self._guard.audit.runs(RECENT_RUNS):
            if run["started"] < time.time() - RECENT_S or (run["title"] in NO_UNDO and run["status"] == "done"):
                break
            if self._guard.can_undo(run["id"]):
                return self._guard.undo(run["id"])
        return None


def _answer(ending: Ending, spoken: Language) -> str:
    """Where the tools did nothing, the model's account of it is not to be trusted."""
    if ending.exit_status and ending.outcomes:
        return word_outcome(ending.outcomes[-1], spoken) or ending.text
    return ending.text or spoken.say("done")


def _allow(limit: asyncio.Timeout, seconds: float | None) -> None:
    with suppress(RuntimeError):  # a tool's last report may come after its time ran out
        limit.reschedule(None if seconds is None else asyncio.get_running_loop().time() + seconds)
