"""Whether the models are here, and their servers answer. Nothing is downloaded, and nothing is paid for."""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

import httpx2
from huggingface_hub import constants

from sayso.app import voices
from sayso.app.doctor.findings import Finding
from sayso.app.models import whisper_size
from sayso.config import Settings
from sayso.config.model import ModelChoice
from sayso.core.errors import BadUsage
from sayso.core.language import codes, language
from sayso.engines import hub, turn_model
from sayso.engines.chat import catalogue
from sayso.engines.chat import endpoint as endpoints
from sayso.engines.chat.anthropic_messages import API_VERSION
from sayso.engines.whisper.recogniser import source_of

WEIGHTS = "model.safetensors"
TIMEOUT_S = 5

Needed = tuple[str, str, Callable[[], object]]  # The setting, the model's name, and how to find its files.


def models(settings: Settings) -> Iterator[Finding]:
    here, to_come = [], []
    for key, name, find in _needed(settings):
        try:
            with _offline():
                find()
            here.append(name)
        except (hub.DownloadFailed, BadUsage) as error:
            if isinstance(error, BadUsage) or name.endswith(".onnx") or Path(name).expanduser().is_absolute():
                yield Finding("models", "fail", str(error), f"Correct {key}, or leave it unset.")
            else:
                to_come.append(name)
    if here:
        yield Finding("models", "ok", f"On this machine: {', '.join(dict.fromkeys(here))}.")
    if to_come:
        detail = f"Not downloaded yet: {', '.join(dict.fromkeys(to_come))}."
        yield Finding("models", "warn", detail, "Be online for the first `sayso talk`, which fetches them.")


def endpoint(settings: Settings) -> Iterator[Finding]:
    for key, choice in _chat_models(settings).items():
        if _is_embedded(choice):
            yield Finding("endpoint", "ok", f"{key} is embedded, and needs no server.")
            continue
        try:
            yield asyncio.run(_ask_for_models(key, choice))
        except BadUsage as error:
            yield Finding("endpoint", "fail", str(error), f"Do that, or remove the {key} settings.")


def _needed(settings: Settings) -> Iterator[Needed]:
    sources = {"router.model": settings.router.model, "memory.model": settings.memory.model}
    if not settings.ear.base_url:
        sources["ear.model"] = source_of(whisper_size(settings), settings.language)
    for key, source in sources.items():
        yield key, source, partial(hub.fetch, source, WEIGHTS)
    if own := settings.ear.turn_model:
        yield "ear.turn_model", str(own.absolute()), partial(hub.fetch, str(own.absolute().parent), own.name)
    else:
        yield "ear.turn_model", turn_model.SOURCE, partial(hub.fetch, turn_model.SOURCE, turn_model.FILE)
    if settings.mouth.speak:
        usual = language(settings.language)
        voice = voices.chosen_name(settings) or (voices.own_name(usual.code) if usual.code in codes() else "a voice")
        yield "mouth.voice", voice, partial(voices.fetch, settings)
    machine = catalogue.this_machine()
    for key, choice in _chat_models(settings).items():
        if _is_embedded(choice):
            name = choice.name or catalogue.default_model(machine, settings.language)
            yield f"{key}.name", name, partial(catalogue.model_file, name, machine, settings.language, lambda _: None)


def _chat_models(settings: Settings) -> dict[str, ModelChoice]:
    own = {"model": settings.model} | ({"model.worker": settings.model.for_work()} if settings.model.worker else {})
    served = {"vision": settings.vision, "coding.judge": settings.coding.judge}  # These are never embedded.
    return own | {key: choice for key, choice in served.items() if choice and not _is_embedded(choice)}


def _is_embedded(choice: ModelChoice) -> bool:
    return choice.provider != "anthropic" and not choice.base_url


@contextmanager
def _offline() -> Iterator[None]:
    before, constants.HF_HUB_OFFLINE = constants.HF_HUB_OFFLINE, True
    try:
        yield
    finally:
        constants.HF_HUB_OFFLINE = before


async def _ask_for_models(key: str, choice: ModelChoice) -> Finding:
    server = endpoints.endpoint(choice)
    url, headers = server.url, {"Authorization": f"Bearer {server.key}"} if server.key else {}
    if choice.provider == "anthropic":
        url = f"{url.removesuffix('/v1')}/v1"
        headers = {"x-api-key": server.key or "", "anthropic-version": API_VERSION}
    try:
        async with server.connect() as http:
            response = await http.get(f"{url}/models", headers=headers, timeout=TIMEOUT_S)
    except (httpx2.HTTPError, httpx2.InvalidURL) as error:
        return Finding("endpoint", "fail", str(server.unreachable(error)), f"Start it, or correct {key}.base_url.")
    if not response.is_success:
        detail = str(server.refusal(response.status_code, endpoints.reason_in(response.text)))
        if response.status_code == 401:
            return Finding("endpoint", "fail", detail, f"Check the key, and {key}.api_key_name.")
        # Not every server lists its models, and a key may be for chat alone.
        return Finding("endpoint", "warn", detail, "Try `sayso ask hello`, to see whether it chats.")
    with suppress(ValueError, LookupError, TypeError):
        names = [str(model["id"]) for model in response.json()["data"] or ()]
        # A list may add a tag or a date to the name that is asked for.
        if any((choice.name or "") in name for name in names):
            return Finding("endpoint", "ok", f"{server.label} answers, for {key}.")
        detail = f"{server.label} does not list {choice.name or 'any model'}."
        return Finding("endpoint", "warn", detail, f"Load it there, or set {key}.name. It has: {', '.join(names[:10])}")
    detail = f"{server.label} sent no list of models."
    return Finding("endpoint", "fail", detail, f"Correct {key}.base_url, which mostly ends in /v1.")
