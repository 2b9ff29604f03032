"""What goes into the goal loop, and what comes out."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from sayso.core.errors import SaysoError
from sayso.engines.chat.protocol import Message
from sayso.guard import Outcome, Progress, Waiting

Status = Literal["done", "waiting", "previewed", "denied", "stopped", "failed"]


class Unclear(SaysoError):
    """The request does not give a small model enough to fill in its tool."""


@dataclass(frozen=True)
class Call:
    tool: str
    arguments: Mapping[str, Any]


@dataclass(frozen=True)
class Malformed:
    """An attempt at a call. The model is told why it failed, and tries again."""

    reason: str


@dataclass(frozen=True)
class Goal:
    text: str
    tools: Sequence[str] = ("*",)  # names or globs, the likeliest first
    history: Sequence[Message] = ()  # may begin with a system message
    tainted: bool = False  # the history holds untrusted text
    tool: str | None = None  # what the router chose
    arguments: Mapping[str, Any] | None = None  # for that tool, if they were parsed


async def _leave_waiting(waiting: Waiting, tainted: bool) -> None:
    return None


@dataclass(frozen=True)
class Face:
    """How the loop reaches the person who asked. Its callbacks run on the event loop."""

    name: str
    # True runs the plan, False ends the goal, None leaves it waiting. Also told if untrusted text was in the prompt.
    approve: Callable[[Waiting, bool], Awaitable[bool | None]] = _leave_waiting
    preview: bool = False  # Run no plan, whatever standing approvals there are.
    progress: Callable[[Call | Progress | Outcome], None] = lambda _: None
    # With `speak`, the goal may be plain chat: the first reply streams here, and only a tool call makes it a run.
    speak: Callable[[str], None] | None = None
    confirmed: Callable[[], Awaitable[object]] | None = None  # awaited before the first audit row or tool call


@dataclass(frozen=True)
class Ending:
    status: Status
    text: str  # the answer, or why there is none
    outcomes: Sequence[Outcome]
    untrusted: bool  # the text may repeat what strangers wrote
    run: str | None  # None for plain chat
    spoken: bool = False  # the text has already gone to `Face.speak`
    error: SaysoError | None = None  # what cut the loop short

    @property
    def tools(self) -> list[str]:
        return list(dict.fromkeys(outcome.tool for outcome in self.outcomes))

    @property
    def exit_status(self) -> int:
        return {"failed": 1, "denied": 3, "stopped": 3}.get(self.status, 0)
