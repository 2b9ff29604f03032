"""The guard as an MCP server. It offers whatever tools the guard has."""

import asyncio
from fnmatch import fnmatchcase
from functools import partial
from importlib.metadata import version
from typing import Any

from mcp import types
from mcp.server import Server
from mcp.types.version import MODERN_PROTOCOL_VERSIONS

from sayso.config import Settings
from sayso.guard import Done, Failed, Guard, Outcome, Tier, Tool, Waiting
from sayso.mcp import approval, prompts
from sayso.mcp.approval import Request
from sayso.mcp.results import refusal, result_of
from sayso.mcp.running import Running

INSTRUCTIONS = (
    "Sayso's tools work on the user's own computer, behind a guard. A call that would change something makes a plan, "
    "which is carried out only when the user approves it; no argument approves. Give full paths, or start with ~. "
    "When a call is denied, tell the user why, and do not look for a way around it. "
    "When the user asks for auto mode, or for work to be repeated until a judge accepts it, call auto_mode; to hand "
    "one task to another agent, call delegate_coding. Both work in a copy, and their change needs a second approval."
)
GONE = "That plan no longer waits: it was settled, replaced by a newer one, or has expired."


def build_server(guard: Guard, running: Running) -> Server[Any]:
    tools = Tools(guard, running)
    server: Server[Any] = Server(
        "sayso",
        version=version("sayso"),
        instructions=INSTRUCTIONS,
        on_list_tools=tools.list,
        on_call_tool=tools.call,
        on_list_prompts=prompts.list_prompts,
        on_get_prompt=prompts.get_prompt,
        get_tool_input_schema=lambda _: None,  # No argument travels in a header, so none need be compared.
    )
    server.middleware.clear()  # The SDK's tracing.
    return server


class Tools:
    def __init__(self, guard: Guard, running: Running) -> None:
        self._guard, self._running = guard, running
        self._hidden = _hidden(guard.settings)
        # The client's prompt cannot be seen, so others' text is taken to stay in it once it has been sent.
        self._tainted = False

    async def list(self, _request: Request, _params: object) -> types.ListToolsResult:
        tools = await asyncio.to_thread(self._guard.tools)
        return types.ListToolsResult(tools=[_offer(tool) for tool in tools if not self._hides(tool.name)])

    async def call(
        self, request: Request, params: types.CallToolRequestParams
    ) -> types.CallToolResult | types.InputRequiredResult:
        if self._hides(params.name):
            return self._refuse_hidden(params.name)
        if params.request_state is None:
            work = partial(self._guard.call, params.name, params.arguments or {})
            outcome = await self._running.run(work, request, self._tainted)
        elif answer := await asyncio.to_thread(approval.answered, params, self._guard):
            outcome, verdict = answer
            if verdict is None:
                return self._result(outcome)
            outcome = await self._settle(outcome, verdict, request)
        else:
            return refusal(GONE)

        # An approved action may produce a further plan, which needs an answer of its own.
        while isinstance(outcome, Waiting) and approval.can_ask(request):
            if request.protocol_version in MODERN_PROTOCOL_VERSIONS:
                return approval.ask_by_returning(outcome)
            if (verdict := await approval.ask(request, outcome)) is None:
                break
            outcome = await self._settle(outcome, verdict, request)
        return self._result(outcome)

    async def _settle(self, waiting: Waiting, approved: bool, request: Request) -> Outcome:
        return await self._running.run(partial(self._guard.settle, waiting, approved), request, self._tainted)

    def _result(self, outcome: Outcome) -> types.CallToolResult:
        ran = isinstance(outcome, Done | Waiting) or (isinstance(outcome, Failed) and outcome.result is not None)
        untrusted = ran and self._guard.tool(outcome.tool).untrusted
        self._tainted |= untrusted
        return result_of(outcome, untrusted)

    def _hides(self, name: str) -> bool:
        return any(fnmatchcase(name, pattern) for pattern in self._hidden)

    def _refuse_hidden(self, name: str) -> types.CallToolResult:
        reason = "The user has not shared this tool with MCP clients."
        run = self._guard.audit.begin("mcp", name)
        run.note(name, reason, decision="denied")
        run.mark("denied")
        return refusal(reason)


def _hidden(settings: Settings) -> list[str]:
    """What the user withholds, and the tools that would refuse an MCP client anyway."""
    memory = [] if settings.memory.share_with_mcp else ["recall"]
    vision = [] if settings.vision.share_with_mcp else ["screenshot", "webcam"]
    return [*settings.mcp.hide, "forget", *memory, *vision]


def _offer(tool: Tool[Any]) -> types.Tool:
    hints = types.ToolAnnotations(
        read_only_hint=tool.tier is Tier.FREE,
        # Even a change that can be undone may move or replace a file, which the protocol calls destructive.
        destructive_hint=tool.tier is not Tier.FREE,
    )
    return types.Tool(name=tool.name, description=tool.description, input_schema=tool.schema, annotations=hints)
