"""Claude Code's stream-json, with the control messages that its own SDK uses."""

import uuid
from collections.abc import Sequence
from contextlib import AbstractAsyncContextManager
from functools import partial

from sayso.bridges.dialects import protocol as reports
from sayso.bridges.dialects.protocol import Dialect, Report, action_of
from sayso.bridges.wire import Message, Wire, open_wire
from sayso.engines.coding_agents import Agent

_ARGUMENTS = (
    *("--print", "--verbose", "--include-partial-messages"),
    *("--input-format", "stream-json", "--output-format", "stream-json"),
    *("--permission-prompt-tool", "stdio"),
    *("--disallowedTools", "AskUserQuestion"),  # without its menu, it asks in words
)
# In its other modes a model approves, and so does its sandbox for any command that it holds.
_ASKING = ("--permission-mode", "default", "--settings", '{"sandbox": {"autoAllowBashIfSandboxed": false}}')


class Claude(Dialect):
    def __init__(self, wire: Wire) -> None:
        self._wire = wire

    @staticmethod
    def start(agent: Agent, program: Sequence[str]) -> AbstractAsyncContextManager[Wire]:
        return open_wire(agent, [*program, *_ARGUMENTS, *(_ASKING if agent.settings.ask_first else ())])

    async def greet(self) -> None:
        self._control("initialize")
        while (await self._wire.receive()).get("type") != "control_response":
            pass

    def prompt(self, text: str) -> None:
        self._wire.send({"type": "user", "message": {"role": "user", "content": text}})

    def cancel(self) -> None:
        self._control("interrupt")

    def read(self, message: Message) -> Report | None:
        match message:
            case {"type": "stream_event", "event": event} if not message.get("parent_tool_use_id"):
                if text := event.get("delta", {}).get("text"):
                    return reports.Prose(text)
                if event["type"] == "content_block_stop":
                    return reports.PassageOver()
            case {"type": "assistant", "message": {"content": [*_, {"type": "tool_use"} as call]}}:
                return reports.Aside(action_of(call["name"], call["input"]))
            case {"type": "system", "subtype": "api_retry"}:
                reason = f"{message.get('error_status') or ''} {message.get('error')}"
                return reports.Aside(str(self._wire.agent.failure(f"{reason}. It will try again.")))
            case {"type": "control_request", "request_id": number, "request": {"subtype": "can_use_tool"} as call}:
                action = action_of(call["tool_name"], call["input"])
                return reports.Request(number, action, partial(self._permit, number, call["input"]))
            case {"type": "control_request", "request_id": number}:
                self._respond(number, subtype="error", error="Not supported")
            case {"type": "control_cancel_request", "request_id": number}:
                return reports.Withdrawn(number)
            case {"type": "result", "is_error": True}:
                return reports.TurnOver(str(message.get("result") or message.get("errors") or message["subtype"]))
            case {"type": "result"}:
                return reports.TurnOver()
        return None

    def _permit(self, number: str, arguments: Message, allowed: bool) -> None:
        allow, deny = (
            {"behavior": "allow", "updatedInput": arguments},
            {"behavior": "deny", "message": "The user said no."},
        )
        self._respond(number, subtype="success", response=allow if allowed else deny)

    def _control(self, subtype: str) -> None:
        self._wire.send({"type": "control_request", "request_id": str(uuid.uuid4()), "request": {"subtype": subtype}})

    def _respond(self, number: str, **response: object) -> None:
        self._wire.send({"type": "control_response", "response": {"request_id": number} | response})
