"""Typing the user's words into an agent that already runs in tmux.

The pane can change between a look and a key, so no one look is trusted. Words wait until the agent is idle, when it
has no reason to ask anything. They go as a paste, in which no letter is a key. Enter follows only once they show at
the cursor, and tmux drops it if the cursor has moved since.
"""

import asyncio
import re
import time
from collections.abc import AsyncIterator, Callable, Collection
from contextlib import asynccontextmanager

from sayso.bridges.pane import Pane, find_pane
from sayso.bridges.relay import Relay, message
from sayso.bridges.screen import Screen
from sayso.core.errors import SaysoError
from sayso.core.tasks import beside
from sayso.guard.stopping import STOPPED, kill_file
from sayso.mind.turn import Turn

POLL_S = 0.2
ECHO_S = 3
# For the screen to show what a key has set off.
REDRAW_S = 0.4
ENTER, ESCAPE, ERASE_LINE = "\r", "\x1b", "\x15"


class NotTyped(SaysoError):
    pass


class Typist(Relay):
    def __init__(self, pane: Pane, language: str, show: Callable[[str], None], with_audio_path: bool = False) -> None:
        super().__init__(language)
        self._pane, self._show, self._with_audio_path = pane, show, with_audio_path
        self._fresh = asyncio.Queue[str | None]()  # None is "stop"
        self._held: list[str] = []
        self._last_sent = self._called_off = ""
        self._typing = False

    @property
    def working(self) -> bool:
        return self._typing or bool(self._held) or not self._fresh.empty()

    def take(self, turn: Turn) -> str:
        self._fresh.put_nowait(None if self.halts(turn.text) else literal(message(turn, self._with_audio_path)))
        return ""

    def takes_as_answer(self, text: str) -> bool:
        return self.halts(text)

    async def type_what_comes(self) -> None:
        while True:
            self._typing = False
            try:
                async with asyncio.timeout(POLL_S if self._held else None):
                    text = await self._fresh.get()
            except TimeoutError:
                text = ""
            self._typing = True
            try:
                await (self._stop() if text is None else self._deliver(text))
            except NotTyped as reason:
                self._show(f"Not sent, because {reason}: {text or ' '.join(self._held)}")
                self.announce(self.spoken.say("agent_not_typed"))
                if not text:
                    self._held.clear()

    async def _deliver(self, text: str) -> None:
        """With no new text, it tries what was held back."""
        screen = await self._pane.look()
        if kill_file().exists():
            raise NotTyped(STOPPED)
        if not await self._pane.runs_agent(screen):
            raise NotTyped(f"the pane is running {screen.program}, not an agent")
        if screen.asking and text:  # kept for later, a "yes" would answer something else
            raise NotTyped("the pane waits for an answer or holds a command")
        if text:
            self._held.append(text)
        if screen.busy or screen.asking:
            if text:
                self.announce(self.spoken.say("agent_queued"))
        elif self._called_off and screen.holds(self._called_off):  # Claude Code puts it back in the box
            await self._erase(screen)
        elif self._held and await self._pane.paste(words := " ".join(self._held), screen):
            self._held, self._last_sent, self._called_off = [], words, ""
            await self._submit(words, screen)

    async def _erase(self, screen: Screen) -> None:
        while not screen.asking and await self._pane.paste(ERASE_LINE, screen, as_keys=True):
            await asyncio.sleep(POLL_S)
            before, screen = screen, await self._pane.look()
            if screen.around_cursor == before.around_cursor:
                break
        self._called_off = ""

    async def _submit(self, words: str, before: Screen) -> None:
        deadline = time.monotonic() + ECHO_S
        while time.monotonic() < deadline:
            screen = await self._pane.look()
            in_box = screen.took(words, before) and await self._pane.runs_agent(screen)
            if in_box and await self._pane.paste(ENTER, screen, as_keys=True):
                await asyncio.sleep(REDRAW_S)
                return
            await asyncio.sleep(0.002)
        self._show(f"Pasted but not sent, because the pane did not show it in an input box: {words}")
        self.announce(self.spoken.say("agent_not_typed"))

    async def _stop(self) -> None:
        stopped = bool(self._held)
        self._held.clear()
        screen = await self._pane.look()
        if screen.asking:
            raise NotTyped("the pane waits for an answer or holds a command")
        if screen.busy and await self._pane.runs_agent(screen):
            stopped = await self._pane.paste(ESCAPE, screen, as_keys=True)
            self._called_off = self._last_sent
            await asyncio.sleep(REDRAW_S)
            screen = await self._pane.look()
            if any("esc again to interrupt" in line for line in screen.lines):  # opencode
                await self._pane.paste(ESCAPE, screen, as_keys=True)
        self.announce(self.spoken.say("cancelled" if stopped else "nothing_running"))


def literal(text: str) -> str:
    """On one line, with no control codes. In quotes if its first sign would make it a command to the agent."""
    line = " ".join(re.sub("[\x00-\x1f\x7f-\x9f]", " ", text).split())
    return f'"{line}"' if line.startswith(tuple("!/#&$?@")) else line


@asynccontextmanager
async def open_typist(
    target: str, agents: Collection[str], language: str, show: Callable[[str], None], with_audio_path: bool = False
) -> AsyncIterator[Typist]:
    pane = await find_pane(target, agents)
    if not await pane.runs_agent(screen := await pane.look()):
        raise SaysoError(
            f"The tmux pane {target} is running {screen.program}, not an agent. Start one there: {', '.join(agents)}."
            "\nTo allow another program, set coding.agents.NAME.command."
        )
    typist = Typist(pane, language, show, with_audio_path)
    async with beside(typist.type_what_comes()):
        yield typist
