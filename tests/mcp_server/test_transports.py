"""The real command, on standard input and output and on a port."""

import asyncio
import json
import os
import re
import signal
import socket
import subprocess
import sys
from contextlib import asynccontextmanager

import httpx2
import psutil
import pytest
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client

from tests.support.guarded import files_in, fill
from tests.support.mcp_client import accept
from tests.support.processes import launched
from tests.support.waiting import PATIENCE_S

SERVER = [sys.executable, "-m", "sayso", "mcp"]
HELLO = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
INITIALIZE = {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": HELLO}


@pytest.fixture
def endless(root):
    """The arguments of a command that would run for many minutes."""
    (root / "zeros").touch()
    os.truncate(root / "zeros", 10**12)
    return {"command": f"sha256sum {root / 'zeros'}"}


@pytest.fixture
def web(root, sayso):
    with launched([*SERVER, "--transport=http", "--port=0"], stderr=subprocess.PIPE, text=True) as server:
        server.url = re.search(r"http://127\.0\.0\.1:\d+/mcp", server.stderr.readline())[0]
        server.headers = {"Authorization": f"Bearer {sayso('mcp', 'token').stdout.strip()}"}
        yield server
        server.terminate()
        assert "Traceback" not in server.stderr.read()


@asynccontextmanager
async def over_http(web, **options):
    async with (
        httpx2.AsyncClient(headers=web.headers, trust_env=False, timeout=60) as http,
        Client(streamable_http_client(web.url, http_client=http), **options) as client,
    ):
        yield client


async def busy_child():
    async with asyncio.timeout(PATIENCE_S):
        while not (found := [p for p in psutil.Process().children(recursive=True) if _name(p) == "sha256sum"]):
            await asyncio.sleep(0.02)
    return found[0]


async def ended(child):
    async with asyncio.timeout(PATIENCE_S):
        while _name(child):
            await asyncio.sleep(0.02)
    return True


def _name(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE and process.name()
    except psutil.Error:
        return None


async def cancels_its_child(client, endless):
    call = asyncio.create_task(client.call_tool("run_shell", endless))
    child = await busy_child()
    assert not (await client.call_tool("system_info")).is_error  # A long call holds up no other.
    call.cancel()
    return await ended(child)


@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_cancelling_or_the_kill_file_ends_the_child(endless, mode, home):
    async with Client(StdioServerParameters(command=SERVER[0], args=SERVER[1:], env=dict(os.environ)), mode=mode) as c:
        assert await cancels_its_child(c, endless)
        call = asyncio.create_task(c.call_tool("run_shell", endless))
        child = await busy_child()
        (home / "KILL").touch()
        assert (await call).is_error and await ended(child)


@pytest.mark.parametrize("ending", ["hang up", "terminate"])
async def test_no_child_outlives_the_server(endless, guard, ending):
    call = {"jsonrpc": "2.0", "id": 2, "method": "tools/call", "params": {"name": "run_shell", "arguments": endless}}
    with launched(SERVER, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as server:
        lines = ["not JSON", *map(json.dumps, [INITIALIZE, {"jsonrpc": "2.0", "method": "notifications/initialized"}])]
        print(*lines, json.dumps(call), sep="\n", file=server.stdin, flush=True)
        child = await busy_child()
        server.terminate() if ending == "terminate" else server.stdin.close()
        server.wait(PATIENCE_S)
        assert all(json.loads(line)["jsonrpc"] == "2.0" for line in server.stdout)
    assert await ended(child)
    assert guard.audit.runs(1)[0]["status"] == "stopped"


def test_http_wants_the_token_and_no_web_page(web, home):
    def status(**headers):
        return httpx2.post(web.url, json=INITIALIZE, headers=headers, trust_env=False).status_code

    assert status() == status(Authorization="Bearer wrong") == status(Authorization="Bearer é".encode()) == 401
    assert status(**web.headers, Origin="https://page.invalid") == status(**web.headers, Origin="null") == 403
    assert status(**web.headers, Host="rebound.invalid") == 421
    assert status(**web.headers) == 200
    assert os.name == "nt" or (home / "mcp-token").stat().st_mode & 0o777 == 0o600


async def test_approval_and_cancelling_over_http(web, root, endless):
    async def user(context, params):
        return accept(True)

    for mode in ("auto", "legacy"):
        fill(root / mode, ["a.pdf"])
        async with over_http(web, mode=mode, elicitation_callback=user) as client:
            await client.call_tool("organize_files", {"path": str(root / mode)})
            assert list(files_in(root / mode)) == ["Documents/a.pdf"]
            assert await cancels_its_child(client, endless)


def test_a_taken_port_and_a_weak_token_are_explained(sayso, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "--port" in sayso("mcp", "--transport=http", "--port", taken.getsockname()[1], status=1).stderr
    monkeypatch.setenv("SAYSO_MCP_TOKEN", "")
    assert "SAYSO_MCP_TOKEN must be 16" in sayso("mcp", "token", status=2).stderr


SIGNAL_AS_A_CALL_BEGINS = """
import signal
from concurrent.futures import ThreadPoolExecutor as Pool
from sayso.cli.main import main

def add_thread(pool, add=Pool._adjust_thread_count):
    add(pool)
    if pool._thread_name_prefix == "tool":
        signal.raise_signal(signal.SIGTERM)

Pool._adjust_thread_count = add_thread
main()
"""


def test_a_signal_that_comes_just_as_a_call_begins_ends_the_server():
    call = {"jsonrpc": "2.0", "id": 2, "method": "tools/call", "params": {"name": "get_time"}}
    lines = map(json.dumps, [INITIALIZE, {"jsonrpc": "2.0", "method": "notifications/initialized"}, call])
    with launched([sys.executable, "-c", SIGNAL_AS_A_CALL_BEGINS, "mcp"], stdin=subprocess.PIPE, text=True) as server:
        print(*lines, sep="\n", file=server.stdin, flush=True)
        assert server.wait(PATIENCE_S) == -signal.SIGTERM
