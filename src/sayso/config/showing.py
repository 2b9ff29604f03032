"""The settings in force, each with its source, and with anything that could be a secret hidden."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from pydantic_core import to_jsonable_python

from sayso.config import loading
from sayso.config.section import Section

HIDDEN = "***"
_SECRET_NAME = re.compile(r"(^|_)(token|secret|password|api_key|env|environment|headers|arguments)$")
_ADDRESS = re.compile(r"(\w+://)(.*@)?([\w.:\[\]-]*)(.*)", re.DOTALL)
# Some servers take their token as a part of the path, so only the usual words are shown.
_PLAIN_PATH = re.compile(r"(/(v\d\w{0,5}|api|openai|mcp|sse|search|forecast|tts|audio|chat|completions))*/?")


@dataclass(frozen=True)
class Shown:
    key: str
    value: Any
    source: str  # "default", "file", or a variable's name


def shown(settings: Section) -> list[Shown]:
    file = loading.from_file()
    return [
        Shown(
            key,
            _without_secrets(key.rpartition(".")[2], to_jsonable_python(value)),
            loading.variable_for(key) or ("file" if loading.has_key(file, key) else "default"),
        )
        for key, value in _leaves(settings, "")
    ]


def _leaves(value: Any, key: str) -> Iterator[tuple[str, Any]]:
    named_sections = isinstance(value, dict) and any(isinstance(inner, Section) for inner in value.values())
    if isinstance(value, Section) or named_sections:
        for name, inner in (value if named_sections else vars(value)).items():
            yield from _leaves(inner, f"{key}.{name}" if key else name)
    else:
        yield key, value


def _without_secrets(name: str, value: Any) -> Any:
    match value:
        case dict():
            secret = _SECRET_NAME.search(name)
            return {key: HIDDEN if secret else _without_secrets(key, inner) for key, inner in value.items()}
        case [str(program), *arguments] if name.endswith("command"):
            return [_without_secrets(name, program), *[HIDDEN] * len(arguments)]
        case list():
            return [_without_secrets(name, inner) for inner in value]
        case str() if name.endswith("command"):
            return re.sub(r"[\s=].*", f" {HIDDEN}", value, flags=re.DOTALL)
        case str() if _SECRET_NAME.search(name):
            return HIDDEN
        case str() if name.endswith(("key_name", "keys")):  # The key itself is easily pasted here.
            return value if re.fullmatch(r"[A-Z][A-Z0-9]{0,15}(_[A-Z0-9]{1,16})+|[a-z_-]{1,20}", value) else HIDDEN
        case str() if address := _ADDRESS.fullmatch(value.strip()):
            scheme, user, host, rest = address.groups()
            if user and re.search("[?#]", user):  # The @ is in the query, so what follows it is no host.
                return scheme + HIDDEN
            path = rest if _PLAIN_PATH.fullmatch(rest) else f"/{HIDDEN}"
            return f"{scheme}{f'{HIDDEN}@' if user else ''}{host}{path}"
    return value
