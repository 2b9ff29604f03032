"""Builds the mind that answers the user, from parts that other faces can share."""

import asyncio
import functools
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine
from contextlib import AsyncExitStack, aclosing, asynccontextmanager, closing
from dataclasses import dataclass, field
from typing import Any, TypeVar

from sayso.app.guard import open_guard
from sayso.app.persona import system_prompt
from sayso.app.router import router
from sayso.config import Settings
from sayso.core.language import in_users_script, language
from sayso.core.tasks import beside, end
from sayso.engines.chat.protocol import Chat
from sayso.guard import Guard, Waiting
from sayso.memory.long_term import Memory, open_memory
from sayso.mind.approvals import Approvals
from sayso.mind.assistant import Assistant
from sayso.mind.dialogue import Dialogue
from sayso.mind.goal import Worker
from sayso.mind.ringing import ring
from sayso.mind.router import Router
from sayso.mind.runner import Runner
from sayso.mind.sight import Sight
from sayso.mind.turn import Turn
from sayso.mind.work import Work
from sayso.store import database
from sayso.store.timers import Timers
from sayso.tools.timer.wording import RINGS_IN_TALK

T = TypeVar("T")
Notify = Callable[[str], None]
SERVER_TOOLS = "*__*"


@dataclass(frozen=True)
class Shared:
    """One of each for the process. A model is loaded when it is first awaited."""

    guard: Guard
    memory: Memory
    chat: Callable[[], Awaitable[Chat]]
    worker: Callable[[], Awaitable[Worker]]
    sight: Sight = field(default_factory=Sight)


@asynccontextmanager
async def open_shared(settings: Settings, notify: Notify) -> AsyncIterator[Shared]:
    async def chat() -> Chat:
        from sayso.app.chat import open_chat

        return await stack.enter_async_context(open_chat(settings.model, settings.language, notify))

    async def worker() -> Worker:
        from sayso.app.goal import open_worker

        return await stack.enter_async_context(open_worker(settings, shared.guard, notify, await shared.chat()))

    def once(load: Callable[[], Coroutine[Any, Any, T]]) -> Callable[[], Awaitable[T]]:
        @functools.cache
        def loading() -> asyncio.Task[T]:
            loads.append(task := asyncio.create_task(load()))
            return task

        return lambda: asyncio.shield(loading())

    loads: list[asyncio.Task[Any]] = []
    async with AsyncExitStack() as stack:
        memory = open_memory(settings)
        guard = stack.enter_context(closing(open_guard(settings, lambda: memory.private)))
        shared = Shared(guard, memory, once(chat), once(worker))
        try:
            yield shared
        finally:  # A model that came later would never be closed.
            await end(*loads)


@asynccontextmanager
async def open_mind(settings: Settings, notify: Notify, shared: Shared | None = None) -> AsyncIterator[Assistant]:
    """For a conversation: everything is loaded beforehand, timers ring, and new turns are indexed."""
    async with AsyncExitStack() as stack:
        shared = shared or await stack.enter_async_context(open_shared(settings, notify))
        routing, _ = await asyncio.gather(asyncio.to_thread(_prepared_router, settings, shared), shared.worker())
        approvals = Approvals(shared.guard, notify)
        work = Work(shared.guard, shared.worker, "voice", approvals.ask, notify)
        mind = await stack.enter_async_context(aclosing(_assistant(settings, notify, shared, routing, work, approvals)))
        await mind.warm_up()
        stack.enter_context(shared.memory.indexing())
        timers = Timers(database.connect(patience_s=1))  # a locked database must not make a ring late
        async with beside(ring(timers, language(settings.language), mind.announcements.put_nowait)):
            yield mind


async def ask(
    text: str, settings: Settings, notify: Notify, approve: Callable[[Waiting], bool | None]
) -> tuple[str, Turn]:
    """One typed turn, and its whole answer. Only what that turn needs is loaded."""

    async def put_to_user(_: object, waiting: Waiting) -> bool | None:
        return approve(waiting)

    async with open_shared(settings, notify) as shared:
        work = Work(shared.guard, shared.worker, "ask", put_to_user, notify)
        approvals = Approvals(shared.guard, notify)
        async with aclosing(_assistant(settings, notify, shared, router(settings), work, approvals, True)) as mind:
            turn = Turn(text, settings.language)
            turn.confirmed.set()
            answer = "".join([piece async for piece in mind.answer(turn)]).strip()
            mind.replied(turn, answer, whole=True)
            if "timer" in turn.tools:
                notify(RINGS_IN_TALK)
            return in_users_script(answer, settings.language), turn


def _assistant(
    settings: Settings,
    notify: Notify,
    shared: Shared,
    routing: Router,
    work: Work,
    approvals: Approvals,
    one_turn: bool = False,
) -> Assistant:
    dialogue = Dialogue(system_prompt(settings), shared.memory, shared.chat, notify)
    runner, unrouted = Runner(dialogue, work, approvals, one_turn), [SERVER_TOOLS] if settings.servers else []
    return Assistant(routing, dialogue, runner, approvals, shared.sight, notify, unrouted)


def _prepared_router(settings: Settings, shared: Shared) -> Router:
    routing = router(settings)
    routing.warm_up()
    shared.memory.warm_up()
    shared.guard.tools()
    return routing
