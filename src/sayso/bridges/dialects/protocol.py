"""What an agent can be told, and what it can report."""

import difflib
import json
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass
from typing import Any, Literal, Protocol

from sayso.bridges.wire import Message, Wire
from sayso.engines.coding_agents import Agent


@dataclass(frozen=True)
class Action:
    kind: Literal["run", "edit", "use"]
    subject: str
    """The command, the paths (one to a line), or the tool's name."""
    detail: str = ""

    def __str__(self) -> str:
        return f"{'$' if self.kind == 'run' else self.kind} {self.subject}\n{self.detail}".rstrip()


@dataclass(frozen=True)
class Prose:
    text: str


@dataclass(frozen=True)
class PassageOver:
    pass


@dataclass(frozen=True)
class Aside:
    """To be shown, not spoken: a tool at work, a retry."""

    about: Action | str


@dataclass(frozen=True)
class Request:
    """For permission. The agent waits until `answer` is called."""

    id: object
    action: Action
    answer: Callable[[bool], None]


@dataclass(frozen=True)
class Withdrawn:
    request_id: object


@dataclass(frozen=True)
class TurnOver:
    error: str = ""


Report = Prose | PassageOver | Aside | Request | Withdrawn | TurnOver


class Dialect(Protocol):
    def __init__(self, wire: Wire) -> None: ...

    @staticmethod
    def start(agent: Agent, program: Sequence[str]) -> AbstractAsyncContextManager[Wire]:
        """With the agent's `ask_first`, it is made to ask before it changes anything."""

    async def greet(self) -> None:
        """Returns when the agent is ready for its first turn."""

    def prompt(self, text: str) -> None:
        """Begins a turn, which always ends in a `TurnOver`."""

    def cancel(self) -> None: ...

    def read(self, message: Message) -> Report | None: ...


def action_of(tool: str, arguments: Mapping[str, Any]) -> Action:
    """Agents name their shell and file tools much alike. Any other is shown with all its arguments."""
    path = next((arguments[key] for key in ("file_path", "filePath", "filepath", "path") if key in arguments), None)
    match tool.lower(), arguments:
        case "bash" | "powershell" | "execute", {"command": str(command)}:
            return Action("run", command, "(outside its sandbox)" if arguments.get("dangerouslyDisableSandbox") else "")
        case "edit" | "write", {"diff": str(text)} | {"content": str(text)} if path:
            return Action("edit", str(path), text)
        case "edit", {"edits": list(edits)} if path:
            return Action("edit", str(path), "\n".join(map(_diff, edits)))
        case "edit", _ if path:
            return Action("edit", str(path), _diff(arguments))
    return Action("use", tool, json.dumps(arguments, ensure_ascii=False) if arguments else "")


def _diff(edit: object) -> str:
    match edit:
        case {"old_string": str(old), "new_string": str(new)} | {"oldText": str(old), "newText": str(new)}:
            return "\n".join(list(difflib.unified_diff(old.splitlines(), new.splitlines(), lineterm=""))[2:])
    return json.dumps(edit, ensure_ascii=False)
