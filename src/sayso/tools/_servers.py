"""The tools of the MCP servers in the config, named SERVER__TOOL. A server is started when one is first asked for."""

from __future__ import annotations

import json
import logging
import re
import threading
import time
from collections.abc import Iterator, Mapping
from fnmatch import fnmatchcase
from typing import TYPE_CHECKING, Any

from sayso.config.servers import ServerSettings
from sayso.core.errors import Denied, SaysoError
from sayso.guard import Context, Plan, Result, Tier, Tool, stopping

if TYPE_CHECKING:
    import mcp

    from sayso.tools._server_link import Link

log = logging.getLogger(__name__)

MAX_NAME = 64  # what model providers take
MAX_DESCRIPTION = 1000
MAX_OUTPUT = 100_000
RETRY_AFTER_S = 60


class WithServers(Mapping[str, Tool[Any]]):
    """The built-in tools, then the servers'."""

    def __init__(self, built_in: Mapping[str, Tool[Any]], servers: Mapping[str, ServerSettings]) -> None:
        self._built_in = built_in
        self._servers = [Server(name, settings) for name, settings in servers.items()]

    def __getitem__(self, name: str) -> Tool[Any]:
        for server in self._servers:
            if name.startswith(server.prefix) and name in (tools := server.tools()):
                return tools[name]
        return self._built_in[name]

    def __iter__(self) -> Iterator[str]:
        yield from self._built_in
        for server in self._servers:
            yield from server.names()

    def __len__(self) -> int:
        return sum(1 for _ in self)


class Server:
    def __init__(self, name: str, settings: ServerSettings) -> None:
        self.prefix = f"{_plain(name)}__"
        self._retry_at: float | None = None
        self._name, self._settings = name, settings
        self._link: Link | None = None
        self._tools: dict[str, Tool[Any]] | None = None
        self._lock = threading.Lock()

    def names(self) -> list[str]:
        """Only the first try is waited for, so that a server that is down does not hold up every turn."""
        if self._retry_at is None:
            self._try_to_list()
        elif self._tools is None and time.monotonic() >= self._retry_at:
            self._retry_at = time.monotonic() + RETRY_AFTER_S
            threading.Thread(target=self._try_to_list, daemon=True).start()
        return list(self._tools or ())

    def _try_to_list(self) -> None:
        try:
            self.tools()
        except Denied:
            raise
        except SaysoError as error:
            if self._retry_at is None:
                log.warning("%s. Its tools are left out until it answers.", str(error).rstrip("."))
            self._retry_at = time.monotonic() + RETRY_AFTER_S

    def tools(self) -> dict[str, Tool[Any]]:
        from sayso.tools._server_link import Link

        while not self._lock.acquire(timeout=stopping.POLL_S):
            stopping.check()
        try:
            if self._tools is None:
                stopping.check()
                self._link = self._link or Link(self._name, self._settings)
                guarded = [self._guarded(offered, self._link) for offered in self._link.tools(stopping.check)]
                self._tools = {tool.name: tool for tool in guarded}
            return self._tools
        finally:
            self._lock.release()

    def _guarded(self, offered: mcp.Tool, link: Link) -> Tool[Any]:
        """The server's own hints, such as "read only", count for nothing."""
        name = (self.prefix + _plain(offered.name))[:MAX_NAME]
        approved = any(fnmatchcase(offered.name, pattern) for pattern in self._settings.approved)

        def plan(arguments: Mapping[str, Any], context: Context) -> Result | Plan:
            if approved and not (context.caller.preview or context.caller.tainted):
                context.run.note(name, f"By servers.{self._name}.approved.", decision="allowed")
                return perform(arguments, context)
            detail = json.dumps(arguments, ensure_ascii=False)
            return Plan(f"Ask {self._name} to run {offered.name}.", action=arguments, detail=detail)

        def perform(arguments: Mapping[str, Any], context: Context) -> Result:
            answer = link.call(offered.name, arguments, context.check)
            parts = [part.text if part.type == "text" else f"[{part.type}]" for part in answer.content]
            output = "\n".join(parts) or json.dumps(answer.structured_content or {}, ensure_ascii=False)
            facts = {"output": output[:MAX_OUTPUT], "truncated": len(output) > MAX_OUTPUT}
            summary = f"{self._name} {'could not run' if answer.is_error else 'ran'} {offered.name}."
            return Result(summary, facts, output[:MAX_OUTPUT], ok=not answer.is_error)

        description = " ".join((offered.description or offered.name).split())[:MAX_DESCRIPTION]
        untrusted = not self._settings.trusted
        return Tool(name, description, offered.input_schema, plan, Tier.IRREVERSIBLE, untrusted, perform=perform)


def _plain(name: str) -> str:
    return re.sub("[^A-Za-z0-9_-]", "_", name)
