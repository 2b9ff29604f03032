"""opencode, over version 1 of the Agent Client Protocol."""

import json
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from functools import partial
from pathlib import Path

from sayso.bridges.dialects import protocol as reports
from sayso.bridges.dialects.protocol import Action, Dialect, Report, action_of
from sayso.bridges.wire import Message, Wire, open_wire
from sayso.engines.coding_agents import Agent

# An MCP tool is named SERVER_TOOL. Changing to and from its plan mode needs a menu.
_ASKING = {"edit*": "ask", "bash*": "ask", "*_*": "ask", "plan_*": "deny"}


class Opencode(Dialect):
    def __init__(self, wire: Wire) -> None:
        self._wire = wire
        self._session = ""
        self._shown: set[str] = set()

    @staticmethod
    @asynccontextmanager
    async def start(agent: Agent, program: Sequence[str]) -> AsyncIterator[Wire]:
        variables = {}
        if agent.settings.ask_first:
            async with open_wire(agent, [*program, "debug", "config"]) as wire:
                variables["OPENCODE_PERMISSION"] = json.dumps(_asking(await wire.receive_whole()))
        async with open_wire(agent, [*program, "acp"], variables) as wire:
            yield wire

    async def greet(self) -> None:
        await self._wire.call("initialize", protocolVersion=1, clientCapabilities={})
        self._session = (await self._wire.call("session/new", cwd=str(Path.cwd()), mcpServers=[]))["sessionId"]

    def prompt(self, text: str) -> None:
        self._shown.clear()
        self._wire.request("session/prompt", sessionId=self._session, prompt=[{"type": "text", "text": text}])

    def cancel(self) -> None:
        self._wire.notify("session/cancel", sessionId=self._session)

    def read(self, message: Message) -> Report | None:
        match message:
            case {"method": "session/update", "params": {"update": update}}:
                return self._update(update)
            case {"method": "session/request_permission", "id": number, "params": params}:
                answer = partial(self._permit, number, params["options"])
                return reports.Request(number, _action(params["toolCall"]), answer)
            case {"method": _, "id": number}:
                self._wire.refuse(number)
            case {"result": {"stopReason": reason}}:
                return reports.TurnOver("" if reason in ("end_turn", "cancelled") else f"It stopped early: {reason}.")
            case {"error": {"message": reason}}:
                return reports.TurnOver(reason)
        return None

    def _update(self, update: Message) -> Report | None:
        match update:
            case {"sessionUpdate": "agent_message_chunk", "content": {"text": text}}:
                return reports.Prose(text)
            case {"toolCallId": call, "status": "in_progress"} if call not in self._shown:
                self._shown.add(call)
                return reports.Aside(_action(update))
            case {"sessionUpdate": "tool_call"}:
                return reports.PassageOver()
        return None

    def _permit(self, number: object, options: list[Message], allowed: bool) -> None:
        """Never an "always", which would outlast what the user heard."""
        kind = "allow_once" if allowed else "reject_once"
        chosen = ({"outcome": "selected", "optionId": each["optionId"]} for each in options if each["kind"] == kind)
        self._wire.respond(number, outcome=next(chosen, {"outcome": "cancelled"}))


def _asking(settings: Message) -> Message:
    """The last rule that matches wins, and ours are added last. So the user's follow again, under new names."""
    own = {f"{tool}**": rule for tool, rule in settings.get("permission", {}).items()}
    return _ASKING | own | {"task*": "deny"}  # A sub-agent's requests are not passed on, so it would wait for ever.


def _action(call: Message) -> Action:
    tool = call["kind"] if call.get("kind") in ("execute", "edit") else call.get("title") or call["toolCallId"]
    return action_of(tool, call.get("rawInput") or {})
