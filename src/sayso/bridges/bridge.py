"""A conversation with a coding agent that Sayso has started.

The agent's turn outlives any reply, so all that it says is announced. An interruption stops only the speech,
other words wait for the turn to end, and "stop" cancels it.
"""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager

from sayso.bridges.confining import confined
from sayso.bridges.dialects import DIALECTS
from sayso.bridges.dialects import protocol as reports
from sayso.bridges.dialects.protocol import Dialect, Report
from sayso.bridges.narration import Narration
from sayso.bridges.permissions import Permissions
from sayso.bridges.relay import Relay, message
from sayso.bridges.wire import Wire
from sayso.core.errors import SaysoError
from sayso.core.tasks import beside
from sayso.engines.coding_agents import Agent
from sayso.guard.stopping import STOPPED, kill_file
from sayso.mind.turn import Turn

START_S = 60
KILL_POLL_S = 0.1
LONGEST_ASIDE = 2000


class Bridge(Relay):
    def __init__(
        self, agent: Agent, dialect: Dialect, language: str, show: Callable[[str], None], with_audio_path: bool = False
    ) -> None:
        super().__init__(language)
        self._agent, self._dialect, self._show, self._with_audio_path = agent, dialect, show, with_audio_path
        self._narration = Narration(self.announcements, show)
        self._permissions = Permissions(agent.title, self, show)
        self._queued: list[str] = []
        self._busy = self._cancelled = self._has_answered = self._ended_in_prose = False

    @property
    def working(self) -> bool:
        return self._busy and not self._permissions.question

    def take(self, turn: Turn) -> str:
        if self.halts(turn.text):
            self._narration.hush()
            return self.spoken.say("cancelled" if self._cancel() else "nothing_running")
        if kill_file().exists():
            self._show(STOPPED)
            return ""
        match self._permissions.judge(turn), self._permissions.question:
            case "again", question if question:
                return question.text
            case "yes" | "no", _:
                return self.spoken.say("okay")
        if self._busy and self.means("stop", turn.text):  # "be quiet", in a gap between passages
            self._narration.hush()
            return ""
        self._queued.append(message(turn, self._with_audio_path))
        if self._busy:
            return "" if self._cancelled else self.spoken.say("agent_queued")
        self._begin_turn()
        return ""

    def replied(self, turn: Turn, heard: str, whole: bool) -> None:
        super().replied(turn, heard, whole)
        self._narration.replied(turn, whole)
        if question := self._permissions.question:
            question.replied(turn, whole)

    def takes_as_answer(self, text: str) -> bool:
        question = self._permissions.question
        return (self._busy and self.halts(text)) or (question is not None and question.takes(text))

    def hear_agent(self, report: Report) -> None:
        if not isinstance(report, reports.Prose | reports.Withdrawn):
            self._narration.end_passage()
        match report:
            case reports.Prose(text) if not self._cancelled:
                self._busy = self._has_answered = self._ended_in_prose = True  # it may take a turn unasked
                self._narration.add(text, self.spoken.code)
            case reports.Aside(about):
                self._has_answered |= isinstance(about, reports.Action)
                self._ended_in_prose = False
                self._show(text if len(text := str(about)) <= LONGEST_ASIDE else f"{text[:LONGEST_ASIDE]}…")
            case reports.Request() if self._cancelled:
                report.answer(False)
            case reports.Request():
                self._permissions.ask(report)
            case reports.Withdrawn(request_id):
                self._permissions.withdraw(request_id)
            case reports.TurnOver(error):
                self._end_turn(error)

    async def follow(self, wire: Wire) -> None:
        while True:
            if report := self._dialect.read(await wire.receive()):
                self.hear_agent(report)

    async def obey_kill_file(self) -> None:
        while True:
            await asyncio.sleep(KILL_POLL_S)
            if self._busy and not self._cancelled and kill_file().exists():
                self._cancel()
                self._show(STOPPED)

    def _begin_turn(self) -> None:
        self._dialect.prompt("\n".join(self._queued))
        self._queued, self._busy, self._ended_in_prose = [], True, False

    def _cancel(self) -> bool:
        """What was queued goes too, since it was said about the work that is being stopped."""
        if self._busy:
            self._cancelled, self._queued = True, []
            self._dialect.cancel()
        self._permissions.decline_all()
        return self._busy

    def _end_turn(self, error: str) -> None:
        self._permissions.decline_all()
        if error and not self._cancelled:
            if not self._has_answered:  # it is not set up, and talking on would be no use
                raise self._agent.failure(error)
            self._show(str(self._agent.failure(error)))
            self.announce(self.spoken.say("agent_failed", agent=self._agent.title))
        elif not (self._cancelled or self._ended_in_prose or self._queued):
            self.announce(self.spoken.say("agent_finished", agent=self._agent.title))
        self._busy = self._cancelled = False
        if self._queued:
            self._begin_turn()


@asynccontextmanager
async def open_bridge(
    agent: Agent, language: str, show: Callable[[str], None], with_audio_path: bool = False
) -> AsyncIterator[Bridge]:
    kind = DIALECTS[agent.name]
    async with AsyncExitStack() as stack:
        program = await stack.enter_async_context(confined(agent, show, with_audio_path))
        try:
            async with asyncio.timeout(START_S):
                dialect = kind(wire := await stack.enter_async_context(kind.start(agent, program)))
                await dialect.greet()
        except TimeoutError:
            raise SaysoError(f"{agent.title} did not start in {START_S} s. Run `{agent.name}` to see why.") from None
        bridge = Bridge(agent, dialect, language, show, with_audio_path)
        async with beside(bridge.follow(wire), bridge.obey_kill_file()):
            yield bridge
