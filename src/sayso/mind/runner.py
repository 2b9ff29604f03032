"""Starts errands, sees each through its requests in order, and calls them off."""

import asyncio
from collections.abc import AsyncGenerator, Sequence
from functools import partial
from typing import Any

from sayso.core.errors import SaysoError
from sayso.core.language import language
from sayso.core.tasks import end
from sayso.engines.chat.protocol import Chat
from sayso.mind.approvals import Approvals, Asking
from sayso.mind.dialogue import Dialogue
from sayso.mind.errand import Errand
from sayso.mind.follow_on import Handled
from sayso.mind.goal import Goal
from sayso.mind.goal.small import READERS
from sayso.mind.router import CONTROLS, LOOKUPS, Instant, Unsure, UseTool
from sayso.mind.router.compound import Asked
from sayso.mind.turn import Announcement, Turn
from sayso.mind.work import Work

# How long a reply waits for its errand before it settles for an acknowledgement.
QUICK_S = 0.1
LOCAL_S = 0.2  # Work on this computer is mostly done by then, and the first sound is still no later than a chat's.
INSTANT_S = 1.0
ONLINE = ("get_time", "weather", "web_search")


class Runner:
    def __init__(self, dialogue: Dialogue, work: Work, approvals: Approvals, one_turn: bool = False) -> None:
        """If `one_turn` is all, its reply waits for the tools."""
        self.announcements = asyncio.Queue[Announcement]()
        self.last_handled: Handled | None = None
        self.one_turn = one_turn
        self._dialogue, self._work, self._approvals = dialogue, work, approvals
        self._errands: dict[Errand, asyncio.Task[None]] = {}
        self._last_replied: Turn | None = None
        self._unheard: Announcement | None = None

    @property
    def working(self) -> bool:
        asking = self._approvals.open
        return any(not asking or errand is not asking.errand for errand in self._under_way())

    async def model_can_choose(self) -> bool:
        """Whether it can be left to pick a tool."""
        return not (await self._work.worker()).chat.traits.small

    async def start(self, turn: Turn, requests: Sequence[Asked], memories: str) -> AsyncGenerator[str, None]:
        """The reply to the turn. The errand goes on after it."""
        errand = Errand(turn, language(requests[0].decision.language), self.announcements, self.one_turn)
        task = self._errands[errand] = asyncio.create_task(self._run(errand, requests, memories))
        task.add_done_callback(lambda _: self._errands.pop(errand))
        try:
            async for piece in errand.reply_to(turn):
                yield piece
        except asyncio.CancelledError:
            was_cut = self._last_replied is turn and bool(turn.tools)
            if not (turn.acted or was_cut):
                self._call_off(errand)
            raise

    async def settle(self, asking: Asking, turn: Turn, approved: bool) -> AsyncGenerator[str, None]:
        """The reply to the turn that answers an errand's question."""
        asking.answer.set_result(approved)
        asyncio.get_running_loop().call_soon(asking.errand.acknowledge_after, LOCAL_S if approved else INSTANT_S)
        async for piece in asking.errand.reply_to(turn):
            yield piece

    def replied(self, turn: Turn, heard: str) -> None:
        self._last_replied = turn
        if turn.result and not (heard or turn.stopped):
            again = Turn("", turn.language, tools=turn.tools, kept=turn.kept, untrusted=turn.untrusted)
            self._unheard = Announcement(turn.result, again)
            self.announcements.put_nowait(self._unheard)
        if turn.text and self.last_handled and self.last_handled.turn is not turn:
            self.last_handled = None

    def drop_unheard(self) -> None:
        if self._unheard:
            self._unheard.withdraw()

    def call_off_all(self) -> bool:
        """Whether there were any."""
        for errand in (errands := self._under_way()):
            self._call_off(errand)
        return bool(errands)

    async def aclose(self) -> None:
        await end(*self._errands.values())

    async def _run(self, errand: Errand, requests: Sequence[Asked], memories: str) -> None:
        try:
            if len(requests) > 1:  # one of them may be done by the time more words could be joined on
                await errand.request.confirmed.wait()
                errand.request.acted = True
            for asked in requests:
                try:
                    await self._do(errand, asked, memories)
                except Exception as error:  # the user is waiting to hear, whatever went wrong
                    await errand.request.confirmed.wait()
                    self._work.tell_failure(errand, error, error.exit_status if isinstance(error, SaysoError) else 1)
        finally:
            errand.end_reply()

    async def _do(self, errand: Errand, asked: Asked, memories: str) -> None:
        match asked.decision:
            case Instant("undo"):
                await self._begin(errand, "undo", INSTANT_S)
                await self._work.undo(errand)
            case Instant(control) if control in CONTROLS:
                errand.tell(errand.spoken.say("ask_alone", words=asked.text.rstrip(".!?。！？")))
            case Instant(tool, arguments):
                await self._call(errand, asked.text, tool, arguments, INSTANT_S)
            case UseTool(tool, arguments) if arguments is not None and tool not in READERS:
                await self._call(errand, asked.text, tool, arguments, QUICK_S if tool in ONLINE else LOCAL_S)
            case UseTool(tool, guess=guess) if guess and not await self.model_can_choose():
                await self._call(errand, asked.text, tool, guess, QUICK_S, guessed=True)
            case UseTool(tool, arguments):
                history = self._dialogue.history
                goal = Goal(asked.text, (), self._dialogue.context(), history.holds_data, tool, arguments)
                await self._work.pursue(errand, goal, partial(self._begin, errand, tool, QUICK_S))
            case Unsure(tools) if await self.model_can_choose():
                await self._let_model_decide(errand, asked.text, tools, memories)
            case _:
                errand.tell("".join([piece async for piece in self._dialogue.reply(asked.text, memories)]))

    async def _begin(self, errand: Errand, tool: str | None, patience_s: float) -> None:
        """All that an errand does before this must be harmless, since its turn may be only a guess."""
        turn = errand.request
        await turn.confirmed.wait()
        turn.acted |= tool not in LOOKUPS
        turn.kept &= tool != "forget" and not self._dialogue.private
        self._approvals.move_on()
        errand.acknowledge_after(patience_s)
        if turn.acted:
            await self._dialogue.stored()  # "forget that" must find the turn before it

    async def _call(
        self, errand: Errand, text: str, tool: str, arguments: dict[str, Any], patience_s: float, guessed: bool = False
    ) -> None:
        await self._begin(errand, tool, patience_s)
        if "replaces" in arguments:
            self.drop_unheard()  # it tells of the timer that is being replaced
        outcome = await self._work.call(errand, tool, arguments, text, guessed)
        # "And tomorrow?" must not send out a guess that the user has turned down.
        self.last_handled = None if guessed else Handled(errand.request, text, tool, arguments, outcome)

    async def _let_model_decide(self, errand: Errand, text: str, tools: Sequence[str], memories: str) -> None:
        # Guesses are rationed only when the chat model is the costly one.
        if costly((await self._work.worker()).chat) and not costly(await self._dialogue.chat()):
            await errand.request.confirmed.wait()
        context = self._dialogue.context() + ([{"role": "system", "content": memories}] if memories else [])
        goal = Goal(text, tools, context, self._dialogue.history.holds_data)
        await self._work.pursue(errand, goal, partial(self._begin, errand, None, QUICK_S))

    def _under_way(self) -> list[Errand]:
        return [errand for errand in self._errands if errand.request.confirmed.is_set() and not errand.called_off]

    def _call_off(self, errand: Errand) -> None:
        errand.called_off = True
        if task := self._errands.get(errand):
            task.cancel()


def costly(chat: Chat) -> bool:
    return chat.traits.paid or chat.traits.leaves_machine
