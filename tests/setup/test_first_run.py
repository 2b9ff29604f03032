"""Downloads and failures as a new user meets them, with a hub on loopback."""

import hashlib
import json
import os
import signal
import socket
import subprocess
import sys
import time

import pytest

from sayso.engines import hub
from sayso.engines.download_bar import Share
from tests.support.loopback import Exchange, LoopbackServer
from tests.support.processes import launched
from tests.support.waiting import PATIENCE_S

WEIGHTS = b"weights" * 1000
FETCH = "import sys; from sayso.engines import hub; print(len(hub.fetch('owner/model', sys.argv[1]).read_bytes()))"


class Hub(Exchange):
    """It has one file. It keeps the chat model waiting, and has none of the other models."""

    def do_HEAD(self):
        self.server.requests.append(self)
        if "SmolLM" in self.path or "Qwen" in self.path or "MiniLM" in self.path:
            self.server.closing.wait()
        found = {"X-Repo-Commit": "0" * 40, "ETag": hashlib.sha256(WEIGHTS).hexdigest(), "Content-Length": len(WEIGHTS)}
        self._head(*((200, found) if self.path.endswith("/there") else (403, {"Content-Length": 0})))

    def do_GET(self):
        self.server.requests.append(self)
        self._whole(200, "application/octet-stream", WEIGHTS)


@pytest.fixture
def empty_caches(monkeypatch, tmp_path):
    for name in ("HF_HOME", "HF_HUB_CACHE", "XDG_CACHE_HOME"):
        monkeypatch.setenv(name, str(tmp_path))
    for name in ("HF_HUB_OFFLINE", "HF_TOKEN"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def server(monkeypatch, empty_caches):
    with LoopbackServer(Hub) as server:
        monkeypatch.setenv("HF_ENDPOINT", server.root)
        yield server


def fetch(name):
    return subprocess.run([sys.executable, "-c", FETCH, name], capture_output=True, text=True, timeout=20)


def test_a_file_is_fetched_once_and_the_hub_learns_only_its_name(server, monkeypatch):
    monkeypatch.setenv("AI_AGENT", "claude")
    first = fetch("there")
    assert (first.stdout, first.stderr) == (f"{len(WEIGHTS)}\n", "")
    assert {request.path for request in server.requests} == {"/owner/model/resolve/main/there"}
    assert not any("agent/" in request.headers["User-Agent"] for request in server.requests)
    server.requests.clear()
    assert (fetch("there").stdout, server.requests) == (first.stdout, [])


def test_a_refusal_is_explained(server):
    assert "does not let you have it (403)." in fetch("missing").stderr


def test_with_no_network_it_gives_up_at_once(empty_caches, monkeypatch):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{deaf.getsockname()[1]}")
        assert "the hub cannot be reached" in fetch("there").stderr


@pytest.mark.timeout(40)
def test_a_failed_download_does_not_wait_for_the_others(server, sayso):
    failure = sayso("talk", "--json", status=1).lines[-1]
    assert failure["event"] == "error" and "Could not download" in failure["error"]


def test_downloads_side_by_side_share_one_bar():
    with Share(total=100) as first, Share(total=70, initial=20):
        first.update(10)
        assert Share._whole.total == 150
    with Share(total=5):
        assert Share._whole.total == 5


def test_a_failed_conversion_leaves_nothing_and_is_tried_again(empty_caches, tmp_path):
    with pytest.raises(ZeroDivisionError):
        hub.converted("model-1", lambda folder: (folder / "half").touch() or 1 / 0)
    assert not [path for path in (tmp_path / "sayso").iterdir() if path.is_dir()]
    folder = hub.converted("model-1", lambda folder: (folder / "whole").touch())
    assert [path.name for path in folder.iterdir()] == ["whole"]


def test_a_new_version_removes_those_that_are_no_longer_used(empty_caches):
    old, used, other = (hub.converted(name, print) for name in ("router-a", "router-b", "voice-1"))
    long_ago = time.time() - 2 * hub.OUTDATED_AFTER_S
    for folder in (old, used, other):
        os.utime(folder, (long_ago, long_ago))
    hub.converted("router-b", print)
    hub.converted("router-c", print)
    assert [folder.exists() for folder in (old, used, other)] == [False, True, True]


@pytest.mark.parametrize("words", [["talk", "--input", "a.wav"], ["info", "--no-such"], ["info"], ["no-such"]])
def test_a_program_is_told_of_an_early_failure(home, sayso, words):
    (home / "config.toml").write_text("[")
    done = sayso(*words, "--json", status=2)
    [line] = done.lines
    assert (line["event"], line["ok"], line["status"]) == ("error", False, 2)
    assert line["error"] in done.stderr


FLOOD = """
import asyncio
from sayso.cli import running
from sayso.cli.transcript import Transcript
from sayso.core.events import Events

async def flood():
    async with Transcript(as_json=True).following(events := Events()):
        for _ in range(100):
            events.notify("word " * 2000)
        await asyncio.Event().wait()

running.run(flood())
"""


def test_a_reader_that_has_stopped_reading_does_not_hold_up_ctrl_c():
    with launched([sys.executable, "-c", FLOOD], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert json.loads(process.stdout.readline())["event"] == "notice"
        process.send_signal(signal.SIGINT)
        assert (process.wait(PATIENCE_S), process.stderr.read()) == (130, b"")
