"""Sayso's own mind. `_reply` is the flow: an open question first, then wherever the router sends the turn."""

import asyncio
import time
from collections.abc import AsyncGenerator, Callable, Collection, Sequence
from contextlib import aclosing

from sayso.core.errors import BadUsage
from sayso.core.language import Language, join, language, language_of
from sayso.engines.chat.protocol import ChatFailed
from sayso.mind.approvals import Approvals, Asking
from sayso.mind.dialogue import Dialogue
from sayso.mind.follow_on import follow_on
from sayso.mind.router import CONTROLS, LOOKUPS, Chat, Decision, Instant, Router, Unsure, UseTool
from sayso.mind.router.compound import Asked, requests_in
from sayso.mind.runner import Runner, costly
from sayso.mind.sight import Sight
from sayso.mind.turn import Announcement, Turn

Pieces = AsyncGenerator[str, None]


class Assistant:
    def __init__(
        self,
        router: Router,
        dialogue: Dialogue,
        runner: Runner,
        approvals: Approvals,
        sight: Sight,
        notify: Callable[[str], None],
        unrouted: Sequence[str] = (),
    ) -> None:
        """`unrouted` are tools that the router does not know."""
        self.announcements = runner.announcements
        self.costly_guesses = False
        self._router, self._dialogue, self._runner, self._approvals = router, dialogue, runner, approvals
        self._sight, self._notify, self._unrouted = sight, notify, tuple(unrouted)
        self._last_said: Announcement | None = None
        self._turn_began = 0.0

    @property
    def working(self) -> bool:
        return self._runner.working

    @property
    def awaits_answer(self) -> bool:
        return self._approvals.open is not None

    async def warm_up(self) -> None:
        self.costly_guesses = costly(await self._dialogue.chat())
        self.expect_turn()

    def expect_turn(self) -> None:
        self._turn_began = time.monotonic()
        self._dialogue.expect_turn()

    async def answer(self, turn: Turn) -> Pieces:
        async with aclosing(await self._reply(turn)) as pieces:
            async for piece in pieces:
                yield piece

    def replied(self, turn: Turn, heard: str, whole: bool) -> None:
        if asking := self._approvals.open:
            if turn.text and asking.question.judge(turn) == "other":
                self._approvals.move_on()
            asking.question.replied(turn, whole)
        self._runner.replied(turn, heard)
        if not turn.repeated:
            self._dialogue.record(turn, heard, whole)
        if heard or (turn.stopped and turn.result):
            self._last_said = Announcement(turn.result or heard, turn)
        if not self.working:
            self._dialogue.rest()

    def takes_as_answer(self, text: str) -> bool:
        asking = self._approvals.open
        return asking is not None and asking.question.takes(text)

    async def aclose(self) -> None:
        await self._runner.aclose()
        await self._dialogue.aclose()

    async def _reply(self, turn: Turn) -> Pieces:
        if (asking := self._approvals.open) and asking.question.may_take(turn.text):
            await turn.confirmed.wait()
            if asking is self._approvals.open and (verdict := asking.question.judge(turn)) != "other":
                turn.acted = True
                if verdict == "again":
                    return _ask_again(asking, turn)
                return self._runner.settle(asking, turn, approved=verdict == "yes")

        if (seen := self._sight.now()) and language_of(turn.text, turn.language).means("looking_at", turn.text):
            return _tell_sight(turn, seen)

        turn.routing = True
        try:
            requests, memories = await asyncio.to_thread(self._consider, turn, self._dialogue.history.said())
        finally:
            turn.routing = False
        turn.is_command = _is_whole(requests[-1].decision)
        return await self._reply_to(requests, turn, memories)

    def _consider(self, turn: Turn, in_window: Collection[str]) -> tuple[list[Asked], str]:
        """What is asked for, and what that brings to mind: all in one trip off the event loop."""
        if (last := self._runner.last_handled) and (followed := follow_on(last, turn, self._turn_began, self._router)):
            return [Asked(*followed)], ""
        requests = [self._with_unrouted(asked) for asked in requests_in(turn.text, turn.language, self._router)]
        talk = join(asked.text for asked in requests if asked.is_talk)
        with_tools = any(isinstance(asked.decision, Unsure) for asked in requests)
        return requests, talk and self._dialogue.memories(talk, in_window, with_tools)

    def _with_unrouted(self, asked: Asked) -> Asked:
        if not (asked.is_talk and self._unrouted):
            return asked
        likely = asked.decision.tools if isinstance(asked.decision, Unsure) else ()
        return Asked(asked.text, Unsure((*likely, *self._unrouted), asked.decision.language))

    async def _reply_to(self, requests: Sequence[Asked], turn: Turn, memories: str) -> Pieces:
        first, *rest = requests
        spoken = language(first.decision.language)
        match first.decision:
            case Instant("status") if not (self.working or rest):  # "how's it going?" is small talk too
                return self._chat(turn, first.text, spoken, memories)
            case Instant(control) if control in CONTROLS and control != "undo":
                return self._control_then(turn, spoken, control, rest, memories)
            case Unsure() if not (rest or await self._runner.model_can_choose()):
                return self._chat(turn, first.text, spoken, memories)
            case Chat() if not rest:
                return self._chat(turn, first.text, spoken, memories)
        return self._runner.start(turn, requests, memories)

    async def _control_then(
        self, turn: Turn, spoken: Language, control: str, rest: Sequence[Asked], memories: str
    ) -> Pieces:
        await turn.confirmed.wait()
        turn.acted, turn.kept = True, False
        yield await self._control(turn, spoken, control)
        if rest:
            yield "\n"
            async with aclosing(await self._reply_to(rest, turn, memories)) as pieces:
                async for piece in pieces:
                    yield piece

    async def _chat(self, turn: Turn, said: str, spoken: Language, memories: str) -> Pieces:
        try:
            async with aclosing(self._dialogue.reply(said, memories)) as pieces:
                async for piece in pieces:
                    yield piece
        except ChatFailed as error:
            await turn.confirmed.wait()
            turn.exit_status = error.exit_status
            self._notify(str(error))
            yield "\n" + spoken.say(error.kind)

    async def _control(self, turn: Turn, spoken: Language, control: str) -> str:
        match control:
            case "repeat" if asking := self._approvals.open:
                asking.question.put(turn)
                turn.tools = asking.errand.request.tools
                return asking.question.text
            case "repeat" if last := self._last_said:
                turn.repeated = True
                return last.text
            case "repeat":
                return spoken.say("nothing_to_repeat")
            case "status":
                return spoken.say("still_working" if self.working else "nothing_running")
            case "stop" | "cancel" if self._runner.call_off_all():
                return spoken.say("cancelled")
            case "stop":
                self._runner.drop_unheard()
                return spoken.say("okay")
            case "cancel":
                return spoken.say("nothing_running")
            case _ if self._runner.one_turn:
                raise BadUsage("Private mode lasts for one conversation. To have it always, set memory.private.")
            case _:
                await self._dialogue.keep_private(control == "private_on")
                return spoken.say(control)


def _is_whole(decision: Decision) -> bool:
    match decision:
        case Instant("timer", {"action": "set", **details}):
            return bool(details.keys() - {"kind", "label"})  # or its length is still to come
        case UseTool(tool, params):
            return tool in LOOKUPS and params is not None  # one that was taken too soon is simply made afresh
    return isinstance(decision, Instant)


async def _ask_again(asking: Asking, turn: Turn) -> Pieces:
    asking.question.put(turn)
    turn.tools, turn.kept = asking.errand.request.tools, False
    yield asking.question.text


async def _tell_sight(turn: Turn, seen: str) -> Pieces:
    turn.untrusted, turn.kept = True, False
    yield seen
