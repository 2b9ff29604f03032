"""What the router can decide. `language` is the code of the language to answer in."""

from dataclasses import dataclass
from typing import Any

Params = dict[str, Any]


@dataclass(frozen=True)
class Instant:
    """Every word was understood, and the answer needs neither a model nor the network."""

    intent: str
    params: Params
    language: str


@dataclass(frozen=True)
class UseTool:
    """The tool is clear. With no `params`, a model has to fill them in."""

    tool: str
    params: Params | None
    language: str
    guess: Params | None = None
    """What they may be. Where the model is too small to judge, the user is asked."""


@dataclass(frozen=True)
class Unsure:
    """The chat model decides, with these tools in hand. The likeliest comes first."""

    tools: tuple[str, ...]
    language: str


@dataclass(frozen=True)
class Chat:
    language: str


Decision = Instant | UseTool | Unsure | Chat
