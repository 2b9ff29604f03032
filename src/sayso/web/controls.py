"""What the page can ask for, and the watch on the database that keeps its plans and runs current."""

import asyncio
import sqlite3
from collections.abc import Callable
from concurrent.futures import Executor
from contextlib import suppress
from typing import Any, TypeVar

from sayso.app.talk import Talk
from sayso.core.errors import BadUsage, SaysoError
from sayso.desktop.keys import KeyEvent
from sayso.web.board import Board
from sayso.web.desk import Desk
from sayso.web.jobs import Jobs
from sayso.web.live import Live

T = TypeVar("T")

POLL_S, UNWATCHED_POLL_S = 0.05, 0.5
LONGEST_MESSAGE, LONGEST_QUERY = 20_000, 2000


class Controls:
    def __init__(self, talk: Talk, live: Live, desk: Desk, board: Board, threads: Executor) -> None:
        self._talk, self._live, self._desk, self._board, self._threads = talk, live, desk, board, threads
        self.jobs = Jobs(board)
        self._version: int | None = None
        self._forgettings = desk.forgettings()
        self._one_look_at_a_time = asyncio.Lock()

    async def obey(self, request: dict[str, Any]) -> object:
        """Raises SaysoError for the page to show."""
        talk, desk = self._talk, self._desk
        self._live.stir()
        match request:
            case {"do": "key", "key": "down" | "up" | "tap" | "cancel" as key}:
                talk.key(KeyEvent(key))
            case {"do": "type", "text": str(text)} if text.strip():
                if len(text) > LONGEST_MESSAGE:
                    raise BadUsage(f"A message can have {LONGEST_MESSAGE:,} characters, and that has {len(text):,}.")
                talk.conversation.type(text.strip().encode(errors="replace").decode())
            case {"do": "mute", "on": bool(muted)}:
                talk.desktop.mute(muted)
            case {"do": "aloud", "on": bool(aloud)}:
                talk.conversation.speak(aloud)
            case {"do": "earlier", "before": int(line)}:
                return self._live.backlog.before(line)
            case {"do": "search", "query": str(query)}:
                return await self._on_thread(desk.memories, query[:LONGEST_QUERY])
            case {"do": "forget", "turn": str(turn)} if turn.strip():
                await self._on_thread(desk.propose_forgetting, turn)
                await self.look()
            case {"do": "settle", "plan": int(plan), "approved": bool(approved)}:
                with self.jobs.running(stoppable=True) as caller:
                    await self._report(await self._on_thread(desk.settle, plan, approved, caller))
            case {"do": "stop", "job": int(job)}:
                self.jobs.stop(job)
            case {"do": "undo", "run": str(run)}:
                with self.jobs.running(stoppable=False) as caller:
                    await self._report(await self._on_thread(desk.undo, run, caller))
            case _:
                raise BadUsage("Sayso does not know that request.")
        return None

    async def whole_plan(self, plan: int) -> str:
        return await self._on_thread(self._desk.whole_plan, plan)

    async def keep_looking(self) -> None:
        """Other processes also make plans, settle them, and forget."""
        while True:
            await self.look()
            await asyncio.sleep(POLL_S if self._board.watched.is_set() else UNWATCHED_POLL_S)

    async def look(self) -> None:
        async with self._one_look_at_a_time:
            # A busy or damaged database must not end the conversation. Whoever writes to it will report it.
            with suppress(SaysoError, sqlite3.Error):
                version = await self._on_thread(self._desk.version)
                if version == self._version:
                    return
                forgettings = await self._on_thread(self._desk.forgettings)
                if forgettings != self._forgettings:
                    self._forgettings = forgettings
                    self._live.forget()
                if self._board.watched.is_set():
                    plans, runs = await self._on_thread(self._desk.plans), await self._on_thread(self._desk.runs)
                    newest = await self._on_thread(self._desk.newest_memory)
                    self._board.post(plans=plans, runs=runs, forgettings=forgettings, newest_memory=newest)
                    self._version = version

    async def _report(self, text: str) -> None:
        await self.look()  # first, or a forgetting would take its own report with it
        self._live.note("result", text)

    async def _on_thread(self, work: Callable[..., T], *arguments: object) -> T:
        return await asyncio.get_running_loop().run_in_executor(self._threads, work, *arguments)
