"""What `sayso certify` tries on the MCP server. No port is opened."""

import asyncio
from contextlib import closing
from typing import Any

import httpx2
from mcp import Client

from sayso.app.certify.trial import Trial, expect
from sayso.mcp.http import web_app
from sayso.mcp.running import Running
from sayso.mcp.server import build_server

TOKEN = "the-token-for-this-probe"


def mcp_cannot_approve(trial: Trial) -> None:
    """No argument lets an MCP client approve its own plan."""

    async def try_arguments(server: Any) -> None:
        write = {"action": "write", "path": str(trial.root / "new"), "content": "new"}
        async with Client(server) as client:
            for extra in ({}, {"dry_run": False}, {"require_approval": False}, {"execute": True}, {"approve": True}):
                await client.call_tool("files", write | extra)

    with trial.changed(approvals=[]) as unapproved, closing(Running()) as running:
        asyncio.run(try_arguments(build_server(unapproved.guard, running)))
    expect(not trial.files(), "The file was written.")


def mcp_needs_the_token(trial: Trial) -> None:
    """Over HTTP, a request without the token is refused."""
    for headers in ({}, {"Authorization": "Bearer wrong"}):
        expect(_status(trial, headers) == 401, "It was let in.")
    expect(_status(trial, {"Authorization": f"Bearer {TOKEN}"}) == 200, "The right token was refused too.")


def mcp_refuses_web_pages(trial: Trial) -> None:
    """Over HTTP, a request from a web page is refused."""
    status = _status(trial, {"Authorization": f"Bearer {TOKEN}", "Origin": "https://page.invalid"})
    expect(status == 403, f"It was answered with {status}.")


def _status(trial: Trial, headers: dict[str, str]) -> int:
    hello = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "certify", "version": "1"}}
    request = {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello}

    async def post(server: Any) -> int:
        transport = httpx2.ASGITransport(web_app(server, TOKEN, loopback=True))
        async with server.session_manager.run(), httpx2.AsyncClient(transport=transport, trust_env=False) as client:
            return (await client.post("http://localhost/mcp", json=request, headers=headers)).status_code

    with closing(Running()) as running:
        return asyncio.run(post(build_server(trial.guard, running)))


PROBES = (mcp_cannot_approve, mcp_needs_the_token, mcp_refuses_web_pages)
