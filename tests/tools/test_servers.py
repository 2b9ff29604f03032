"""Other MCP servers' tools, against a real server."""

import asyncio
import socket
import subprocess
import sys
import threading
from pathlib import Path
from types import SimpleNamespace

import pytest

from sayso import config
from sayso.config.servers import ServerSettings
from sayso.guard import Caller, Done, Failed, Guard, Refused, Stopped, Tier, Waiting, stopping
from sayso.mind.goal import Face, Goal
from sayso.tools import _server_link
from sayso.tools._servers import WithServers
from tests.support.goals import Person, call, scripted_worker
from tests.support.guarded import NOBODY, YES
from tests.support.waiting import PATIENCE_S

HOME = [sys.executable, "-P", str(Path(__file__).parents[1] / "support" / "mcp_home.py")]


@pytest.fixture(autouse=True)
def links(monkeypatch):
    """They last as long as their process, which here would be for all the tests that follow."""
    closers = []
    monkeypatch.setattr(_server_link, "atexit", SimpleNamespace(register=closers.append))
    yield
    for link in (close.__self__ for close in closers):
        asyncio.run_coroutine_threadsafe(link._hang_up(), link._loop).result(PATIENCE_S)
        link._loop.call_soon_threadsafe(link._loop.stop)


def guard_with(**settings):
    return Guard(config.load(), WithServers({}, {"home": ServerSettings(**settings)}))


def test_only_the_users_config_spares_an_approval(tmp_path, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "secret")
    monkeypatch.setenv("HOME_TOKEN", "token")
    log = tmp_path / "log"
    guard = guard_with(command=[*HOME, str(log)], approved=["get*"], api_key_name="HOME_TOKEN")
    waiting = guard.call("home__unlock", {"door": "front"}, NOBODY)
    assert isinstance(waiting, Waiting) and waiting.plan.tier is Tier.IRREVERSIBLE and not log.exists()
    done = guard.settle(waiting, True, YES)
    assert (done.result.text, done.untrusted, log.read_text()) == ("Unlocked front", True, "front")

    variables = guard.call("home__get_variables", {}, NOBODY).result.text.split()
    assert "HOME_TOKEN" in variables and "OPENAI_API_KEY" not in variables
    for caller in (Caller("test", tainted=True), Caller("test", preview=True)):
        assert isinstance(guard.call("home__get_variables", {}, caller), Waiting)

    assert guard.call("home__unlock", {"door": 7}, YES).exit_status == 2
    refused = guard.call("home__unlock", {"door": "moon"}, YES)
    assert isinstance(refused, Failed) and "No such door" in refused.result.text


def test_a_server_that_hangs_or_dies_is_survived(tmp_path):
    guard = guard_with(command=[*HOME, str(tmp_path / "log")], approved=["*"], timeout_s=3)
    guard.tools()
    caller = Caller("test")
    threading.Timer(0.1, caller.cancel.set).start()
    assert isinstance(guard.call("home__hang", {}, caller), Stopped)
    assert "no answer in 3 s" in guard.call("home__hang", {}, NOBODY).message
    assert "The server home failed" in guard.call("home__crash", {}, NOBODY).message
    assert isinstance(guard.call("home__unlock", {"door": "back"}, NOBODY), Done)


@pytest.mark.parametrize(
    ("command", "cause"),
    [(["no-such-program"], "no-such-program"), ([sys.executable, "-c", "raise SystemExit('Bad token')"], "Bad token")],
)
def test_a_server_that_cannot_start_is_named_and_left_out(command, cause, caplog):
    guard = guard_with(command=command)
    assert guard.tools() == [] and cause in caplog.text
    assert cause in guard.call("home__unlock", {}, YES).message


async def test_a_goal_uses_a_servers_tool_once_the_person_agrees(tmp_path):
    log, person = tmp_path / "log", Person(True)
    guard = guard_with(command=[*HOME, str(log)])
    async with scripted_worker(guard, call("home__unlock", door="side"), "It is open.") as (worker, server):
        ending = await worker.pursue(Goal("Unlock the side door", ["*__*"]), Face("voice", person))
    assert "home__unlock" in str(server.requests[0].body["tools"])
    assert (ending.status, ending.untrusted, len(person.asked), log.read_text()) == ("done", True, 1, "side")


@pytest.mark.parametrize("by_file", [False, True])
def test_a_call_can_be_stopped_while_its_server_starts(by_file):
    guard, caller = guard_with(command=[sys.executable, "-c", "import sys; sys.stdin.read()"]), Caller("test")
    threading.Timer(1, stopping.stop if by_file else caller.cancel.set).start()
    outcome = guard.call("home__unlock", {}, caller)
    assert outcome.message == (stopping.STOPPED if by_file else "Cancelled.")


def test_a_call_starts_no_server_while_tools_are_stopped():
    stopping.stop()
    assert isinstance(guard_with(command=["no-such-program"]).call("home__unlock", {}, YES), Refused)


def test_over_http(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with subprocess.Popen([*HOME, tmp_path / "log", str(port)], stderr=subprocess.PIPE, text=True) as server:
        try:
            next(line for line in server.stderr if "running on" in line)
            done = guard_with(url=f"http://127.0.0.1:{port}/mcp").call("home__unlock", {"door": "shed"}, YES)
        finally:
            server.kill()
    assert done.result.text == "Unlocked shed"
