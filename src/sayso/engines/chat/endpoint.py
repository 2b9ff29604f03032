"""Where a model is served: what its address says about it, and which key may go there."""

import ipaddress
import json
from contextlib import suppress
from dataclasses import dataclass, field
from urllib.parse import urlsplit

import httpx2

from sayso.config.model import ModelChoice
from sayso.core.errors import BadUsage
from sayso.engines.chat.protocol import ChatFailed, Failure, Traits
from sayso.engines.keys import api_key

OPENAI, DEEPSEEK, ANTHROPIC = "api.openai.com", "api.deepseek.com", "api.anthropic.com"
KEY_NAMES = {
    OPENAI: "OPENAI_API_KEY",
    DEEPSEEK: "DEEPSEEK_API_KEY",
    ANTHROPIC: "ANTHROPIC_API_KEY",
    "generativelanguage.googleapis.com": "GEMINI_API_KEY",
    "openrouter.ai": "OPENROUTER_API_KEY",
    "api.groq.com": "GROQ_API_KEY",
    "api.mistral.ai": "MISTRAL_API_KEY",
}
WARM_TIMEOUT_S = 3
KEEP_ALIVE_S = 300
PRIVATE_SUFFIXES = (".local", ".lan", ".internal", ".home.arpa", ".ts.net")
FAILURES: dict[int, Failure] = {
    401: "model_key",
    403: "model_key",
    408: "model_slow",
    429: "model_busy",
    502: "model_down",
    503: "model_down",
    504: "model_slow",
    529: "model_busy",
}


@dataclass(frozen=True)
class Endpoint:
    url: str
    name: str | None
    timeout_s: float
    traits: Traits
    label: str
    key: str | None = field(default=None, repr=False)

    @property
    def host(self) -> str:
        return urlsplit(self.url).hostname or ""

    def connect(self) -> httpx2.AsyncClient:
        return httpx2.AsyncClient(
            timeout=httpx2.Timeout(None, connect=5),
            limits=httpx2.Limits(keepalive_expiry=KEEP_ALIVE_S),
            trust_env=not is_private(self.host),  # a proxy must not see what is meant for this network
        )

    def failure(self, kind: Failure, what: str) -> ChatFailed:
        # Some servers quote the key that they refuse.
        what = what.replace(self.key, "[key]") if self.key else what
        return ChatFailed(kind, f"{self.label} {' '.join(what.split())[:500]}")

    def unreachable(self, error: BaseException) -> ChatFailed:
        return self.failure("model_down", f"cannot be reached: {str(error) or type(error).__name__}")

    def cut_off(self, error: Exception | None = None) -> ChatFailed:
        return self.failure("model_cut_off", f"was cut off in mid-answer. {error or ''}")

    def garbled(self, error: Exception) -> ChatFailed:
        return self.failure("model_failed", f"did not send a chat stream: {error}")

    def refusal(self, status: int, reason: str) -> ChatFailed:
        hint = ""
        if status == 401 and not self.key:
            hint = "No key was sent: set model.api_key_name. "
        elif status == 404:
            hint = "Check model.name, and model.base_url, which mostly ends in /v1. "
        return self.failure(FAILURES.get(status, "model_failed"), f"answered {status}. {hint}{reason}")


def endpoint(choice: ModelChoice, table: str = "model") -> Endpoint:
    url = (choice.base_url or f"https://{ANTHROPIC}").strip().rstrip("/").removesuffix("/chat/completions")
    try:
        address = urlsplit(url)
        if not address.hostname or address.port == 0:
            raise ValueError("it names no host")
    except ValueError as error:
        raise BadUsage(f"{table}.base_url is not an address: {error}.") from None
    host = address.hostname
    # Ollama forwards its "-cloud" and ":cloud" models to its own servers.
    leaves = not is_loopback(host) or (choice.name or "").endswith(("-cloud", ":cloud"))
    paid = bool(choice.prices.input or choice.prices.output) if choice.prices else not is_private(host)
    if not choice.name and (not is_private(host) or choice.provider == "anthropic"):
        raise BadUsage(f"Set {table}.name to one of the models at {host}.")
    key = _key(choice.api_key_name or KEY_NAMES.get(host), host)
    if key and address.scheme == "http" and not is_private(host):
        raise BadUsage(f"The API key would cross the internet unencrypted. Use https://{host} in {table}.base_url.")
    label = f"The model server at {address.netloc.rpartition('@')[2]}"
    return Endpoint(url, choice.name, choice.timeout_s, Traits(paid=paid, leaves_machine=leaves), label, key)


def reason_in(body: str) -> str:
    with suppress(ValueError, LookupError, TypeError):
        error = json.loads(body)["error"]
        return str(error["message"] if isinstance(error, dict) else error)
    return body


def is_loopback(host: str) -> bool:
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host == "localhost"
    return address.is_loopback or address.is_unspecified


def is_private(host: str) -> bool:
    try:
        return not ipaddress.ip_address(host).is_global
    except ValueError:
        return "." not in host or host.endswith(PRIVATE_SUFFIXES)


def _key(name: str | None, host: str) -> str | None:
    if name is None:
        return None
    if name in KEY_NAMES.values() and name != KEY_NAMES.get(host):
        raise BadUsage(f"{name} is sent only to its own provider. Give the key for {host} another name.")
    return api_key(name)
