"""Builds the chat model that the settings name."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import aclosing, asynccontextmanager, suppress

from sayso.config.model import ModelChoice
from sayso.core import folders
from sayso.engines.chat import advice, catalogue
from sayso.engines.chat.embedded import Embedded
from sayso.engines.chat.endpoint import endpoint
from sayso.engines.chat.protocol import Chat
from sayso.engines.chat.remote import remote_chat


@asynccontextmanager
async def open_chat(choice: ModelChoice, language: str, notify: Callable[[str], None]) -> AsyncIterator[Chat]:
    """A model that is loaded and connected. `notify` gets what the user should know about it."""
    if choice.base_url or choice.provider == "anthropic":
        async with aclosing(remote_chat(choice, endpoint(choice))) as remote:
            await remote.warm()
            yield remote
        return

    machine, loop = catalogue.this_machine(), asyncio.get_running_loop()

    def notify_from_thread(text: str) -> None:
        loop.call_soon_threadsafe(notify, text)

    model = await asyncio.to_thread(catalogue.model_file, choice.name, machine, language, notify_from_thread)
    async with aclosing(Embedded(model, machine, choice.timeout_s, notify)) as embedded:
        await embedded.start()
        told = folders.made_home() / "small-model-noted"
        if embedded.traits.small and not choice.name and not told.exists():
            notify(await advice.about_small_model(embedded.name))
            with suppress(OSError):  # a full disk
                told.touch()
        yield embedded
