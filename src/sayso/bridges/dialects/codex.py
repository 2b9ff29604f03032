"""The JSON-RPC of `codex app-server`."""

import json
from collections.abc import Sequence
from contextlib import AbstractAsyncContextManager
from functools import partial
from importlib.metadata import version
from pathlib import Path

from sayso.bridges.dialects import protocol as reports
from sayso.bridges.dialects.protocol import Action, Dialect, Report, action_of
from sayso.bridges.wire import Message, Wire, open_wire
from sayso.engines.coding_agents import Agent

_ASKING = {"approvalPolicy": "untrusted", "approvalsReviewer": "user"}


class Codex(Dialect):
    def __init__(self, wire: Wire) -> None:
        self._wire = wire
        self._thread = self._turn = ""
        self._starting: int | None = None
        self._cancelled = False
        self._actions: dict[str, Action] = {}

    @staticmethod
    def start(agent: Agent, program: Sequence[str]) -> AbstractAsyncContextManager[Wire]:
        return open_wire(agent, [*program, "app-server"])

    async def greet(self) -> None:
        await self._wire.call("initialize", clientInfo={"name": "sayso", "version": version("sayso")})
        self._wire.notify("initialized")
        login = await self._wire.call("account/read")
        if login["requiresOpenaiAuth"] and not login["account"]:
            raise self._wire.agent.failure("Not logged in")
        rules = _ASKING if self._wire.agent.settings.ask_first else {}
        self._thread = (await self._wire.call("thread/start", cwd=str(Path.cwd()), **rules))["thread"]["id"]

    def prompt(self, text: str) -> None:
        self._turn, self._cancelled, self._actions = "", False, {}
        self._starting = self._wire.request("turn/start", threadId=self._thread, input=[{"type": "text", "text": text}])

    def cancel(self) -> None:
        self._cancelled = True
        if self._turn:
            self._wire.request("turn/interrupt", threadId=self._thread, turnId=self._turn)

    def read(self, message: Message) -> Report | None:
        match message:
            case {"method": method, "id": number, "params": params}:
                return self._request(method, number, params)
            case {"method": "serverRequest/resolved", "params": {"requestId": number}}:
                return reports.Withdrawn(number)
            case {"method": "item/started", "params": {"item": item}} if action := _action(item):
                self._actions[item["id"]] = action
                return reports.Aside(action)
            case {"method": method, "params": params} if params.get("threadId") == self._thread:  # not a sub-agent's
                return self._progress(method, params)
            case {"id": number, "error": {"message": reason}} if number == self._starting:
                return reports.TurnOver(reason)
        return None

    def _progress(self, method: str, params: Message) -> Report | None:
        match method, params:
            case "turn/started", {"turn": {"id": turn}}:
                self._turn = turn
                if self._cancelled:
                    self.cancel()
            case "item/agentMessage/delta", {"delta": text}:
                return reports.Prose(text)
            case "item/completed", {"item": {"type": "agentMessage"}}:
                return reports.PassageOver()
            case "error", {"willRetry": True, "error": error}:
                return reports.Aside(str(self._wire.agent.failure(_reason(error))))
            case "turn/completed", {"turn": turn}:
                self._cancelled = False
                return reports.TurnOver(_reason(turn["error"]) if turn.get("error") else "")
        return None

    def _request(self, method: str, number: object, params: Message) -> Report | None:
        yes: Message = {"decision": "accept"}
        no: Message = {"decision": "decline"}
        reason = params.get("reason") or ""
        match method, params:
            case "item/commandExecution/requestApproval", {"command": str(command)}:
                action = Action("run", command, reason)
            case "item/commandExecution/requestApproval", {"networkApprovalContext": {"host": host}}:
                action = Action("use", host, reason)
            case "item/fileChange/requestApproval", {"itemId": item} if item in self._actions:
                action = self._actions[item]
            case "item/permissions/requestApproval", {"permissions": wanted}:
                granted = {name: value for name, value in wanted.items() if value}
                action = Action("use", ", ".join(granted), f"{json.dumps(granted)} {reason}")
                yes, no = {"permissions": granted, "scope": "turn"}, {"permissions": {}, "scope": "turn"}
            case "mcpServer/elicitation/request", {"requestedSchema": form} if not form.get("properties"):
                action = Action("use", params["serverName"], f"{params['message']} {json.dumps(params.get('_meta'))}")
                yes, no = {"action": "accept", "content": {}}, {"action": "decline"}
            case _:
                self._wire.refuse(number)
                return reports.Aside(f"Codex asked for something that cannot be given by voice ({method}).")
        return reports.Request(number, action, partial(self._permit, number, yes, no))

    def _permit(self, number: object, yes: Message, no: Message, allowed: bool) -> None:
        self._wire.respond(number, **(yes if allowed else no))


def _action(item: Message) -> Action | None:
    match item:
        case {"type": "commandExecution", "command": command}:
            return Action("run", command)
        case {"type": "fileChange", "changes": changes}:
            paths, diffs = ("\n".join(change[part] for change in changes) for part in ("path", "diff"))
            return Action("edit", paths, diffs)
        case {"type": "mcpToolCall", "server": server, "tool": tool}:
            return action_of(f"{server} {tool}", item["arguments"] or {})
    return None


def _reason(error: Message) -> str:
    return f"{error['message']} {error.get('additionalDetails') or ''}"
