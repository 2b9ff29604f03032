"""What the rest of Sayso knows about a chat model."""

from collections.abc import AsyncGenerator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, Protocol

from sayso.core.errors import SaysoError

Message = Mapping[str, Any]  # as in OpenAI's chat completions, pictures included
Schema = Mapping[str, Any]
Failure = Literal["model_down", "model_slow", "model_busy", "model_cut_off", "model_key", "model_failed"]

MAX_TOKENS = 1024


@dataclass(frozen=True)
class ToolOffer:
    name: str
    description: str
    parameters: Schema


@dataclass(frozen=True)
class Text:
    text: str


@dataclass(frozen=True)
class ToolCall:
    id: str
    name: str
    arguments: str  # as the model wrote them, so perhaps not JSON


@dataclass(frozen=True)
class Usage:
    input_tokens: int  # the cached ones too
    output_tokens: int
    cached_tokens: int = 0


Piece = Text | ToolCall | Usage


@dataclass(frozen=True)
class Traits:
    paid: bool = False
    leaves_machine: bool = False
    shares_cores: bool = False  # it competes with the recogniser and the voice
    small: bool = False  # too small to call tools by itself


class ChatFailed(SaysoError):
    """The message is for the screen. `kind` names the short spoken message in the language file."""

    def __init__(self, kind: Failure, message: str) -> None:
        super().__init__(message)
        self.kind = kind


class ToolsRefused(ChatFailed):
    """The server takes no native tools for this model."""


class Chat(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def traits(self) -> Traits: ...

    async def warm(self, messages: Sequence[Message] = ()) -> None:
        """Get ready for a request that begins with `messages`. Costs nothing, and sends no text off the machine."""

    def stream(
        self,
        messages: Sequence[Message],
        tools: Sequence[ToolOffer] = (),
        schema: Schema | None = None,
        max_tokens: int = MAX_TOKENS,
    ) -> AsyncGenerator[Piece, None]:
        """Text as it comes, then whole tool calls, then usage. With `schema`, the text is JSON that fits it."""

    async def aclose(self) -> None: ...
