"""How to get a better model than the small embedded one."""

import asyncio
import os
from contextlib import aclosing, suppress

import psutil

from sayso.config.model import ModelChoice
from sayso.core import folders
from sayso.core.errors import BadUsage
from sayso.engines.chat.endpoint import endpoint
from sayso.engines.chat.openai_compatible import UNNAMED, OpenAICompatible

OLLAMA_PORT = 11434
OLLAMA_TIMEOUT_S = 0.5


async def about_small_model(name: str) -> str:
    way = "For better answers use Ollama, LM Studio or a provider: set model.base_url and model.name"
    if (url := _ollama_url()) and (model := await _first_model(url)) != UNNAMED:
        way = f'Ollama is running: to use it, set model.base_url = "{url}" and model.name = "{model}"'
    return f"{name} is a small model, and often wrong. {way} in {folders.config_file()}."


def _ollama_url() -> str | None:
    """No port is tried without a sign that Ollama is behind it."""
    host = os.environ.get("OLLAMA_HOST", "").rstrip("/")
    if not host and not any(
        process.info["name"] in ("ollama", "ollama.exe") for process in psutil.process_iter(["name"])
    ):
        return None
    if "://" in host:
        return f"{host}/v1"
    return f"http://{host}/v1" if ":" in host else f"http://{host or '127.0.0.1'}:{OLLAMA_PORT}/v1"


async def _first_model(url: str) -> str:
    with suppress(TimeoutError, BadUsage, ValueError):
        async with aclosing(OpenAICompatible(endpoint(ModelChoice.model_validate({"base_url": url})))) as ollama:
            async with asyncio.timeout(OLLAMA_TIMEOUT_S):
                await ollama.warm()
            return ollama.name
    return UNNAMED
