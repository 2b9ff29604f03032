"""Sayso's own mind. `answer` is the flow: an open question first, then wherever the router sends the turn."""

import asyncio
import time
from collections.abc import AsyncGenerator, Callable, Collection, Coroutine, Sequence
from contextlib import aclosing
from functools import partial
from typing import Any

from sayso.core.errors import BadUsage, SaysoError
from sayso.core.language import Language, language, language_of
from sayso.engines.chat.protocol import ChatFailed, Traits
from sayso.mind.approvals import Approvals, Asking
from sayso.mind.dialogue import Dialogue
from sayso.mind.errand import Errand
from sayso.mind.follow_on import Handled, follow_on
from sayso.mind.goal import Goal
from sayso.mind.goal.small import READERS
from sayso.mind.router import CONTROLS, LOOKUPS, Chat, Decision, Instant, Router, Unsure, UseTool
from sayso.mind.turn import Announcement, Turn
from sayso.mind.work import Work

# How long a reply waits for its errand before it settles for an acknowledgement.
QUICK_S = 0.1
LOCAL_S = 0.4  # Work on this computer is mostly done by then, and "one moment" would only hold its result back.
INSTANT_S = 1.0
ONLINE = ("get_time", "weather", "web_search")

Pieces = AsyncGenerator[str, None]
Job = Callable[[Errand], Coroutine[Any, Any, None]]


class Assistant:
    def __init__(
        self,
        router: Router,
        dialogue: Dialogue,
        work: Work,
        approvals: Approvals,
        notify: Callable[[str], None],
        unrouted: Sequence[str] = (),
        one_turn: bool = False,
    ) -> None:
        """`unrouted` are tools that the router does not know. If `one_turn` is all, its reply waits for the tools."""
        self.announcements = asyncio.Queue[Announcement]()
        self.costly_guesses = False
        self.sight: Callable[[], str] = str
        """What is on the screen, if it is being watched."""
        self._router, self._dialogue, self._work, self._approvals = router, dialogue, work, approvals
        self._notify, self._unrouted, self._one_turn = notify, tuple(unrouted), one_turn
        self._errands: dict[Errand, asyncio.Task[None]] = {}
        self._last_replied: Turn | None = None
        self._last_said: Announcement | None = None
        self._last_handled: Handled | None = None
        self._unheard: Announcement | None = None
        self._turn_began = 0.0

    @property
    def working(self) -> bool:
        asking = self._approvals.open
        return any(not asking or errand is not asking.errand for errand in self._under_way())

    @property
    def awaits_answer(self) -> bool:
        return self._approvals.open is not None

    async def warm_up(self) -> None:
        self.costly_guesses = _costly((await self._dialogue.chat()).traits)
        await self._work.worker()
        self.expect_turn()

    def expect_turn(self) -> None:
        self._turn_began = time.monotonic()
        self._dialogue.expect_turn()

    async def answer(self, turn: Turn) -> Pieces:
        async with aclosing(await self._reply(turn)) as pieces:
            async for piece in pieces:
                yield piece

    def replied(self, turn: Turn, heard: str, whole: bool) -> None:
        self._last_replied = turn
        if asking := self._approvals.open:
            if turn.text and asking.question.judge(turn) == "other":
                self._approvals.move_on()
            asking.question.replied(turn, whole)
        if turn.result and not heard:
            again = Turn("", turn.language, tools=turn.tools, kept=turn.kept, untrusted=turn.untrusted)
            self._unheard = Announcement(turn.result, again)
            self.announcements.put_nowait(self._unheard)
        if turn.text and self._last_handled and self._last_handled.turn is not turn:
            self._last_handled = None
        if not turn.repeated:
            self._dialogue.record(turn, heard, whole)
        if heard:
            self._last_said = Announcement(turn.result or heard, turn)
        if not self.working:
            self._dialogue.rest()

    def takes_as_answer(self, text: str) -> bool:
        asking = self._approvals.open
        return asking is not None and asking.question.takes(text)

    async def aclose(self) -> None:
        tasks = list(self._errands.values())
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
        await self._dialogue.aclose()

    async def _reply(self, turn: Turn) -> Pieces:
        if (asking := self._approvals.open) and asking.question.may_take(turn.text):
            await turn.confirmed.wait()
            if asking is self._approvals.open and (verdict := asking.question.judge(turn)) != "other":
                turn.acted = True
                return self._ask_again(asking, turn) if verdict == "again" else self._settle(asking, turn, verdict)

        if (seen := self.sight()) and language_of(turn.text, turn.language).means("looking_at", turn.text):
            return _tell_sight(turn, seen)

        whole, decision, memories = await asyncio.to_thread(self._consider, turn, self._dialogue.history.said())
        spoken, turn.is_command = language(decision.language), isinstance(decision, Instant)
        match decision:
            case Instant("status") if not self.working:  # "how's it going?" is small talk too
                return self._chat(turn, spoken, memories)
            case Instant("undo"):
                return self._errand(turn, spoken, self._undo)
            case Instant(control) if control in CONTROLS:
                return self._control(turn, spoken, control)
            case Instant(tool, arguments):
                return self._errand(turn, spoken, partial(self._call, whole, tool, arguments, INSTANT_S))
            case UseTool(tool, arguments) if arguments is not None and tool not in READERS:
                patience_s = QUICK_S if tool in ONLINE else LOCAL_S
                return self._errand(turn, spoken, partial(self._call, whole, tool, arguments, patience_s))
            case UseTool(tool, arguments):
                return self._errand(turn, spoken, partial(self._fill_in, tool, arguments))
            case Unsure(tools) if not (await self._work.worker()).chat.traits.small:
                return self._errand(turn, spoken, partial(self._let_model_decide, tools, memories))
        return self._chat(turn, spoken, memories)

    def _consider(self, turn: Turn, in_window: Collection[str]) -> tuple[str, Decision, str]:
        """The whole request, where it goes, and what it brings to mind: all in one trip off the event loop."""
        if (last := self._last_handled) and (followed := follow_on(last, turn, self._turn_began, self._router)):
            return *followed, ""
        decision = self._router.route(turn.text, turn.language)
        if not isinstance(decision, Chat | Unsure):
            return turn.text, decision, ""
        if tools := (*(decision.tools if isinstance(decision, Unsure) else ()), *self._unrouted):
            decision = Unsure(tools, decision.language)
        return turn.text, decision, self._dialogue.memories(turn.text, in_window, with_tools=bool(tools))

    async def _chat(self, turn: Turn, spoken: Language, memories: str) -> Pieces:
        try:
            async with aclosing(self._dialogue.reply(turn.text, memories)) as pieces:
                async for piece in pieces:
                    yield piece
        except ChatFailed as error:
            await turn.confirmed.wait()
            turn.exit_status = error.exit_status
            self._notify(str(error))
            yield "\n" + spoken.say(error.kind)

    async def _control(self, turn: Turn, spoken: Language, control: str) -> Pieces:
        await turn.confirmed.wait()
        turn.acted, turn.kept = True, False
        match control:
            case "repeat" if asking := self._approvals.open:
                asking.question.put(turn)
                turn.tools = asking.errand.request.tools
                yield asking.question.text
            case "repeat" if last := self._last_said:
                turn.repeated = True
                yield last.text
            case "repeat":
                yield spoken.say("nothing_to_repeat")
            case "status":
                yield spoken.say("still_working")
            case "stop" | "cancel" if errands := self._under_way():
                for errand in errands:
                    self._call_off(errand)
                yield spoken.say("cancelled")
            case "stop" | "cancel":
                yield spoken.say("okay" if control == "stop" else "nothing_running")
            case _ if self._one_turn:
                raise BadUsage("Private mode lasts for one conversation. To have it always, set memory.private.")
            case _:
                await self._dialogue.keep_private(control == "private_on")
                yield spoken.say(control)

    async def _ask_again(self, asking: Asking, turn: Turn) -> Pieces:
        asking.question.put(turn)
        turn.tools, turn.kept = asking.errand.request.tools, False
        yield asking.question.text

    async def _settle(self, asking: Asking, turn: Turn, verdict: str) -> Pieces:
        asking.answer.set_result(verdict == "yes")
        asyncio.get_running_loop().call_soon(
            asking.errand.acknowledge_after, LOCAL_S if verdict == "yes" else INSTANT_S
        )
        async for piece in asking.errand.reply_to(turn):
            yield piece

    async def _errand(self, turn: Turn, spoken: Language, job: Job) -> Pieces:
        errand = Errand(turn, spoken, self.announcements)
        task = self._errands[errand] = asyncio.create_task(self._run(errand, job))
        task.add_done_callback(lambda _: self._errands.pop(errand))
        try:
            async for piece in errand.reply_to(turn):
                yield piece
        except asyncio.CancelledError:
            was_cut = self._last_replied is turn and bool(turn.tools)
            if not (turn.acted or was_cut):
                self._call_off(errand)
            raise

    async def _run(self, errand: Errand, job: Job) -> None:
        try:
            await job(errand)
        except Exception as error:  # the user is waiting to hear, whatever went wrong
            await errand.request.confirmed.wait()
            self._work.tell_failure(errand, error, error.exit_status if isinstance(error, SaysoError) else 1)
        finally:
            errand.end_reply()

    async def _begin(self, errand: Errand, tool: str | None, patience_s: float) -> None:
        """All that an errand does before this must be harmless, since its turn may be only a guess."""
        turn = errand.request
        await turn.confirmed.wait()
        turn.acted = tool not in LOOKUPS
        turn.kept = tool != "forget" and not self._dialogue.private
        self._approvals.move_on()
        if not self._one_turn:
            errand.acknowledge_after(patience_s)
        if turn.acted:
            await self._dialogue.stored()  # "forget that" must find the turn before it

    async def _call(self, whole: str, tool: str, arguments: dict[str, Any], patience_s: float, errand: Errand) -> None:
        await self._begin(errand, tool, patience_s)
        if "replaces" in arguments and self._unheard:
            self._unheard.withdraw()  # it tells of the timer that is being replaced
        outcome = await self._work.call(errand, tool, arguments, whole)
        self._last_handled = Handled(errand.request, whole, tool, arguments, outcome)

    async def _undo(self, errand: Errand) -> None:
        await self._begin(errand, "undo", INSTANT_S)
        await self._work.undo(errand)

    async def _fill_in(self, tool: str, arguments: dict[str, Any] | None, errand: Errand) -> None:
        history = self._dialogue.history
        goal = Goal(errand.request.text, (), self._dialogue.context(), history.holds_data, tool, arguments)
        await self._work.pursue(errand, goal, partial(self._begin, errand, tool, QUICK_S))

    async def _let_model_decide(self, tools: Sequence[str], memories: str, errand: Errand) -> None:
        if _costly((await self._work.worker()).chat.traits) and not self.costly_guesses:
            await errand.request.confirmed.wait()
        context = self._dialogue.context() + ([{"role": "system", "content": memories}] if memories else [])
        goal = Goal(errand.request.text, tools, context, self._dialogue.history.holds_data)
        await self._work.pursue(errand, goal, partial(self._begin, errand, None, QUICK_S))

    def _under_way(self) -> list[Errand]:
        return [errand for errand in self._errands if errand.request.confirmed.is_set() and not errand.called_off]

    def _call_off(self, errand: Errand) -> None:
        errand.called_off = True
        if task := self._errands.get(errand):
            task.cancel()


async def _tell_sight(turn: Turn, seen: str) -> Pieces:
    turn.untrusted, turn.kept = True, False
    yield seen


def _costly(traits: Traits) -> bool:
    return traits.paid or traits.leaves_machine
