"""Builds the mind that answers the user."""

from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

from sayso.app.chat import open_chat
from sayso.config import Settings
from sayso.core.language import language
from sayso.memory.history import History
from sayso.mind.assistant import Assistant
from sayso.mind.turn import Mind


@asynccontextmanager
async def open_mind(settings: Settings, notify: Callable[[str], None]) -> AsyncIterator[Mind]:
    persona = settings.persona.prompt or language(settings.language).say("system_prompt")
    async with open_chat(settings.model, settings.language, notify) as chat:
        mind = Assistant(chat, persona, History(2000), notify)
        mind.expect_turn()
        yield mind
