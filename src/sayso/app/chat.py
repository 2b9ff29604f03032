"""Builds the chat model that the settings name."""

from collections.abc import AsyncIterator, Callable
from contextlib import aclosing, asynccontextmanager

from sayso.config.model import ModelChoice
from sayso.engines.chat.endpoint import endpoint
from sayso.engines.chat.openai_compatible import OpenAICompatible
from sayso.engines.chat.protocol import Chat


@asynccontextmanager
async def open_chat(choice: ModelChoice, language: str, notify: Callable[[str], None]) -> AsyncIterator[Chat]:
    """A model that is loaded and connected. `notify` gets what the user should know about it."""
    async with aclosing(OpenAICompatible(endpoint(choice))) as chat:
        await chat.warm()
        yield chat
