import asyncio
import socket
import stat
import subprocess
import sys

import pytest

from sayso.core.errors import BadUsage, Denied, SaysoError
from sayso.desktop import control
from sayso.desktop.control_server import serving
from tests.support.desktop import running
from tests.support.waiting import until


@pytest.fixture(params=["socket", "deep socket", "loopback"])
def transport(request, monkeypatch, tmp_path):
    monkeypatch.setattr(control, "UNIX_SOCKETS", request.param != "loopback")
    if request.param == "deep socket":
        monkeypatch.setenv("SAYSO_HOME", str(tmp_path / ("深" * 60) / ("d" * 200)))


async def echo(request):
    if request["do"] == "refuse":
        raise Denied("No.")
    return request


def ask(request, **options):
    return asyncio.to_thread(control.ask, request, **options)


async def test_requests_answers_and_errors_travel(transport):
    assert await ask({"do": "say"}) is None
    async with serving(echo):
        request = {"do": "say", "text": "你好\n" * 50_000}
        assert await ask(request) == request
        with pytest.raises(Denied, match="No"):
            await ask({"do": "refuse"})
        with pytest.raises(BadUsage, match="JSON object"):
            await ask({})
        with pytest.raises(BadUsage, match="1 MB"):
            await ask({"do": "say", "text": "x" * 2**20})
        assert stat.S_IMODE(control.endpoint().parent.stat().st_mode) == 0o700
    assert await ask({"do": "say"}) is None


async def test_a_slow_answer_blocks_no_other_and_is_cancelled_when_the_asker_leaves(transport):
    started, cancelled = asyncio.Event(), asyncio.Event()

    async def answer(request):
        if request["do"] == "listen":
            started.set()
            try:
                await asyncio.Event().wait()
            finally:
                cancelled.set()
        return {}

    async with serving(answer):
        slow = asyncio.ensure_future(ask({"do": "listen"}, timeout_s=0.3))
        await started.wait()
        assert await ask({"do": "status"}) == {}
        with pytest.raises(SaysoError, match="did not answer"):
            await slow
        await until(cancelled.is_set)


async def test_loopback_needs_the_secret(monkeypatch):
    monkeypatch.setattr(control, "UNIX_SOCKETS", False)
    async with serving(echo):
        port, _ = control.endpoint().read_text().split()
        control.endpoint().write_text(f"{port} wrong")
        with pytest.raises(SaysoError, match="stopped before"):
            await ask({"do": "status"})


async def test_one_sayso_to_a_home_and_a_stale_socket_is_no_obstacle():
    control.endpoint().parent.mkdir()
    with socket.socket(socket.AF_UNIX) as stale, control.short_path(control.endpoint()) as path:
        stale.bind(path)
    assert await ask({"do": "status"}) is None
    async with serving(echo):
        with pytest.raises(SaysoError, match="already running"):
            async with serving(echo):
                pass
        assert await ask({"do": "status"}) == {"do": "status"}


async def test_mute_works_with_no_sayso_and_survives_a_restart(sayso):
    assert sayso("status", "--json").lines == [{"running": False, "muted": False, "holds": []}]
    sayso("mute")
    assert "not running. It will start muted" in sayso("status").stdout
    async with running() as desktop:
        assert desktop.holds.has("mute")
        assert "closed for mute" in (await asyncio.to_thread(sayso, "press")).stderr
        await asyncio.to_thread(sayso, "unmute")
        assert not desktop.holds
        await asyncio.to_thread(sayso, "mute", "--toggle")
        [status] = (await asyncio.to_thread(sayso, "status", "--json")).lines
        assert (status["muted"], status["state"]) == (True, "idle")
    async with running() as desktop:
        assert desktop.holds.has("mute")


async def test_press_reaches_the_running_sayso(sayso):
    assert "not running" in sayso("press", status=1).stderr
    async with running() as desktop:
        for words in ([], ["down"], ["cancel"]):
            await asyncio.to_thread(sayso, "press", *words)
    assert desktop.keys == ["tap", "down", "cancel"]


@pytest.mark.parametrize("name", ["press", "mute"])
def test_commands_for_key_bindings_import_nothing_heavy(name):
    done = subprocess.run([sys.executable, "-X", "importtime", "-m", "sayso", name], capture_output=True, text=True)
    assert "sayso.desktop.control" in done.stderr
    assert not any(heavy in done.stderr for heavy in ("pydantic", "asyncio", "numpy"))
