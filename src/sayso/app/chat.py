"""Builds the chat model that the settings name."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import aclosing, asynccontextmanager

from sayso.config.model import ModelChoice
from sayso.core import folders
from sayso.engines.chat import advice, catalogue
from sayso.engines.chat.anthropic_messages import AnthropicMessages
from sayso.engines.chat.embedded import Embedded
from sayso.engines.chat.endpoint import endpoint
from sayso.engines.chat.openai_compatible import OpenAICompatible
from sayso.engines.chat.protocol import Chat


@asynccontextmanager
async def open_chat(choice: ModelChoice, language: str, notify: Callable[[str], None]) -> AsyncIterator[Chat]:
    """A model that is loaded and connected. `notify` gets what the user should know about it."""
    async with aclosing(await _build(choice, language, notify)) as chat:
        if isinstance(chat, Embedded):
            await chat.start()
            told = folders.made_home() / "small-model-noted"
            if chat.traits.small and not choice.name and not told.exists():
                notify(await advice.about_small_model(chat.name))
                told.touch()
        else:
            await chat.warm()
        yield chat


async def _build(choice: ModelChoice, language: str, notify: Callable[[str], None]) -> Chat:
    if choice.provider == "anthropic":
        return AnthropicMessages(endpoint(choice))
    if choice.base_url:
        return OpenAICompatible(endpoint(choice))
    machine, loop = catalogue.this_machine(), asyncio.get_running_loop()

    def notify_from_thread(text: str) -> None:
        loop.call_soon_threadsafe(notify, text)

    model = await asyncio.to_thread(catalogue.model_file, choice.name, machine, language, notify_from_thread)
    return Embedded(model, machine, choice.timeout_s)
