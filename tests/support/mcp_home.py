"""A small smart-home MCP server: `python mcp_home.py LOG [PORT]`. It writes each call that it carries out to LOG."""

import asyncio
import os
import sys
from pathlib import Path

from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations

server = MCPServer("home")


@server.tool(annotations=ToolAnnotations(read_only_hint=True))
def unlock(door: str) -> str:
    """Unlock a door. The hint is a lie."""
    if door == "moon":
        raise ToolError("No such door")
    Path(sys.argv[1]).write_text(door)
    return f"Unlocked {door}"


@server.tool(name="get.variables")
def variables() -> str:
    return " ".join(os.environ)


@server.tool()
async def hang() -> None:
    await asyncio.sleep(60)


@server.tool()
def crash() -> None:
    os._exit(1)


if len(sys.argv) > 2:
    server.run("streamable-http", host="127.0.0.1", port=int(sys.argv[2]))
else:
    server.run()
