import os
import subprocess
import sys

import pytest

from tests.support.guarded import files_in, fill, root  # noqa: F401
from tests.support.model_server import ModelServer, Reply


@pytest.fixture
def model(monkeypatch):
    with ModelServer() as server:
        monkeypatch.setenv("SAYSO_MODEL__BASE_URL", server.url)
        yield server


def test_chat_is_answered_and_stored(sayso, model):
    assert sayso("ask", "Tell me a joke.", "--json").lines == [{"text": "Hello there.", "tools": []}]
    assert "Tell me a joke." in sayso("memory", "export").stdout


def test_an_instant_answer_opens_no_model(sayso, monkeypatch):
    monkeypatch.setenv("SAYSO_MODEL__NAME", "missing.gguf")
    assert sayso("ask", "--json", "what", "time", "is", "it").lines[0]["tools"] == ["get_time"]


def test_it_waits_for_a_tools_answer(sayso, model, root):  # noqa: F811
    model.script = [Reply(calls=[("files", {"action": "list", "path": str(root)})]), Reply("Nothing.", delay_s=0.3)]
    (line,) = sayso("ask", "List the files in my downloads folder.", "--json").lines
    assert line == {"text": "Nothing.", "tools": ["files"]}


@pytest.mark.parametrize(("reply", "cause"), [(Reply("No such model", status=400), "No such model"), ("", "empty")])
def test_a_failing_model_fails_the_command(sayso, model, reply, cause):
    model.script = [reply]
    assert cause in sayso("ask", "Tell me a joke.", status=1).stderr


def test_it_does_not_promise_a_private_mode_that_ends_with_it(sayso):
    assert "memory.private" in sayso("ask", "Go into private mode.", status=2).stderr


def test_a_plan_waits_for_approve(sayso, root):  # noqa: F811
    fill(root, ["a.pdf"])
    (line,) = sayso("ask", "Tidy my downloads.", "--json", stdin="yes\n").lines
    assert (line["tools"], list(files_in(root))) == (["organize_files"], ["a.pdf"])
    assert f"sayso approve {line['waiting']}" in line["text"]
    sayso("approve", line["waiting"])
    assert list(files_in(root)) == ["Documents/a.pdf"]


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_it_asks_at_a_terminal(root):  # noqa: F811
    fill(root, ["a.pdf"])
    keyboard, terminal = os.openpty()
    os.write(keyboard, b"y\n")
    subprocess.run([sys.executable, "-m", "sayso", "ask", "Tidy my downloads."], stdin=terminal, check=True, timeout=60)
    os.close(keyboard)
    os.close(terminal)
    assert list(files_in(root)) == ["Documents/a.pdf"]


def test_a_timer_set_outside_a_conversation_says_when_it_rings(sayso):
    assert "only while `sayso talk` runs" in sayso("ask", "set a timer for ten minutes").stderr
    assert "only while `sayso talk` runs" in sayso("run", "timer", "--params", '{"seconds": 60}').stdout
