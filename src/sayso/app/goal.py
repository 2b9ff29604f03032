"""The goal loop, with its model, its prices and the guard."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

from sayso.app.chat import open_chat
from sayso.config import Settings
from sayso.core.errors import SaysoError
from sayso.engines.chat.prices import price_of
from sayso.engines.chat.protocol import Chat
from sayso.guard import Guard
from sayso.mind.goal import Ending, Face, Goal, Worker

NO_TOOL = "No tool clearly fits that, and {} is too small to plan. Say it more plainly, or set model.worker."


@asynccontextmanager
async def open_worker(
    settings: Settings, guard: Guard, notify: Callable[[str], None], chat: Chat | None = None
) -> AsyncIterator[Worker]:
    """`chat` is the conversation's model, which does the work too unless `model.worker` names another."""
    choice = settings.model.for_work()
    if chat and choice is settings.model:
        yield Worker(chat, price_of(choice, chat), guard, settings.goal)
        return
    async with open_chat(choice, settings.language, notify) as own:
        yield Worker(own, price_of(choice, own), guard, settings.goal)


async def pursue(text: str, face: Face, settings: Settings, guard: Guard, notify: Callable[[str], None]) -> Ending:
    """One goal, with every tool."""
    async with open_worker(settings, guard, notify) as worker:
        if not worker.chat.traits.small:
            return await worker.pursue(Goal(text), face)
        goal = await asyncio.to_thread(_routed, text, settings)
        if goal is None:
            raise SaysoError(NO_TOOL.format(worker.chat.name))
        return await worker.pursue(goal, face)


def _routed(text: str, settings: Settings) -> Goal | None:
    from sayso.app.router import router
    from sayso.mind.router import Instant, Unsure, UseTool
    from sayso.tools import Catalogue

    match router(settings).route(text):
        case Instant(tool, arguments) | UseTool(tool, arguments) if tool in Catalogue():
            return Goal(text, tool=tool, arguments=arguments)
        case Unsure([tool]) if tool in Catalogue():
            return Goal(text, tool=tool)
    return None
