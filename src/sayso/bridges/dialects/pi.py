"""The JSON Lines of `pi --mode rpc`. pi itself never asks for permission: extensions do."""

import json
from collections.abc import Sequence
from contextlib import AbstractAsyncContextManager
from functools import partial
from pathlib import Path

from sayso.bridges.dialects import protocol as reports
from sayso.bridges.dialects.protocol import Action, Dialect, Report, action_of
from sayso.bridges.wire import Message, Wire, open_wire
from sayso.engines.coding_agents import Agent

_ASKING = Path(__file__).with_name("pi_asks.js")
_OURS = "sayso:"  # How the title of that extension's question starts.


class Pi(Dialect):
    def __init__(self, wire: Wire) -> None:
        self._wire = wire
        self._error = ""

    @staticmethod
    def start(agent: Agent, program: Sequence[str]) -> AbstractAsyncContextManager[Wire]:
        asking = ["--extension", str(_ASKING)] if agent.settings.ask_first else []
        return open_wire(agent, [*program, "--mode", "rpc", *asking])

    async def greet(self) -> None:
        self._wire.send({"type": "get_available_models"})
        while (message := await self._wire.receive()).get("type") != "response":
            self.read(message)
        if message["success"] and not message["data"]["models"]:
            raise self._wire.agent.failure("No API key for any model")

    def prompt(self, text: str) -> None:
        self._error = ""
        self._wire.send({"type": "prompt", "message": text, "streamingBehavior": "followUp"})

    def cancel(self) -> None:
        self._wire.send({"type": "abort"})

    def read(self, message: Message) -> Report | None:
        match message:
            case {"type": "message_update", "assistantMessageEvent": {"type": "text_delta", "delta": text}}:
                return reports.Prose(text)
            case {"type": "message_update", "assistantMessageEvent": {"type": "text_end" | "toolcall_start"}}:
                return reports.PassageOver()
            case {"type": "message_end", "message": {"role": "assistant"} as said}:
                self._error = said.get("errorMessage", "")
                return reports.PassageOver()
            case {"type": "tool_execution_start", "toolName": tool, "args": arguments}:
                return reports.Aside(action_of(tool, arguments))
            case {"type": "auto_retry_start", "errorMessage": reason}:
                return reports.Aside(str(self._wire.agent.failure(f"{reason}. It will try again.")))
            case {"type": "extension_ui_request", "method": "confirm", "id": number, "title": title}:
                return reports.Request(
                    number, _action(title, message.get("message", "")), partial(self._permit, number)
                )
            case {"type": "extension_ui_request", "method": "select" | "input" | "editor", "id": number}:
                self._wire.send({"type": "extension_ui_response", "id": number, "cancelled": True})
                return reports.Aside(f"Dismissed, since it cannot be answered by voice: {message.get('title')}")
            case {"type": "extension_ui_request", "method": "notify", "message": text}:
                return reports.Aside(text)
            case {"type": "response", "command": "prompt", "success": False, "error": reason}:
                return reports.TurnOver(reason)
            case {"type": "agent_settled"} | {"command": "prompt", "data": {"disposition": "handled"}}:
                return reports.TurnOver(self._error)
        return None

    def _permit(self, number: str, allowed: bool) -> None:
        self._wire.send({"type": "extension_ui_response", "id": number, "confirmed": allowed})


def _action(title: str, detail: str) -> Action:
    if title.startswith(_OURS):
        return action_of(title.removeprefix(_OURS), json.loads(detail))
    return Action("use", title, detail)
