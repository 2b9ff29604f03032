import asyncio
import os

import pytest

from sayso.app import models
from sayso.audio import files
from sayso.bridges.confining import confined
from sayso.cli import talking
from sayso.config import load
from sayso.config.coding import AgentSettings
from sayso.core.clock import RATE
from sayso.core.errors import BadUsage
from sayso.engines.coding_agents import Agent
from tests.support import needs, spoken
from tests.support.guarded import fill


@pytest.fixture
def request_file(tmp_path):
    with files.create(tmp_path / "in.wav", RATE) as file:
        file.write(spoken.speech("Please fix the failing test."))
    return tmp_path / "in.wav"


def test_speech_reaches_the_agent_and_its_answer_is_spoken(sayso, received, request_file, tmp_path):
    done = sayso(
        "talk", "--agent", "Claude", "--json", "--web", "--input", request_file, "--output", tmp_path / "o.wav"
    )
    (heard,) = (line["transcript"] for line in done.lines if line["event"] == "utterance_ready")
    assert received() == [heard] and "failing test" in heard
    assert [line["text"] for line in done.lines if line["event"] == "reply"] == ["Done."]
    assert max(piece.max(initial=0) for piece in files.read(tmp_path / "o.wav")) > 0.1


async def test_the_ear_alone_loads_no_voice_and_no_mind(request_file, tmp_path, monkeypatch, capsys):
    monkeypatch.delattr(talking, "open_mind")
    monkeypatch.setattr(models, "voice", lambda *_: pytest.fail("The voice was loaded."))
    monkeypatch.setenv("SAYSO_EAR__LISTEN", "vad")
    await talking.talk(load(), talking.Partner(None, False, True), (request_file, tmp_path / "o.wav"), False, True)
    output = capsys.readouterr().out
    assert '"utterance_ready", "transcript": "Please fix' in output and '"reply"' not in output


def test_an_agent_that_dies_is_reported(sayso, received):
    assert "Claude Code failed: Out of memory" in sayso("talk", "--agent", "claude", stdin="crash\n", status=1).stderr


def test_a_missing_or_unknown_agent_is_named(sayso, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert "npm install -g @openai/codex" in sayso("talk", "--agent", "codex", status=1).stderr
    assert "tmux:PANE" in sayso("talk", "--agent", "clod", status=2).stderr


@pytest.mark.skipif(os.name == "nt", reason="Windows does not delete a folder that is in use")
def test_a_deleted_working_folder_is_named(sayso, received, monkeypatch, tmp_path):
    (gone := tmp_path / "gone").mkdir()
    monkeypatch.chdir(gone)
    gone.rmdir()
    assert "started in has been deleted" in sayso("talk", "--agent", "claude", status=1).stderr


async def test_only_recordings_that_were_asked_for_show_in_saysos_home(home, tmp_path, monkeypatch, sandboxed):
    fill(home, ["mcp-token", "run/control", "recordings/1.wav"])
    (home / "config.toml").symlink_to(fill(tmp_path, {"dotfile": "secret"}) / "dotfile")
    shell = Agent("sh", needs.program("sh"), None, AgentSettings())
    script = f"cd {home}; echo * */*; touch new; cat {tmp_path}/dotfile /proc/{os.getpid()}/environ"
    async with confined(shell, print, with_recordings=True) as program:
        child = await asyncio.create_subprocess_exec(*program, "-c", script, stdout=asyncio.subprocess.PIPE)
        assert (await child.communicate())[0] == b"mcp-hatch recordings recordings/1.wav\n"
    monkeypatch.chdir(home)
    with pytest.raises(BadUsage, match="cannot work in Sayso's home"):
        await confined(shell, print, with_recordings=False).__aenter__()
