import json
import socket
import threading

import numpy as np
import pytest

from sayso import config
from sayso.app.doctor import agents, audio, models, safety
from sayso.audio import devices
from sayso.desktop import mute
from sayso.guard import sandbox
from tests.support.guarded import NOBODY, fill
from tests.support.model_server import ModelServer
from tests.support.pulse import SoundServer


@pytest.fixture
def check(home):
    def check(function, text=""):
        (home / "config.toml").write_text(text)
        findings = list(function(config.load()))
        assert all(finding.fix for finding in findings if finding.status != "ok")
        return "\n".join(f"{finding.status}: {finding.detail} {finding.fix}" for finding in findings)

    return check


@pytest.fixture(scope="module")
def sound():
    with SoundServer() as server:
        yield server


def test_a_new_user_needs_no_fix_and_nothing_is_downloaded(root, tmp_path, sound, sayso, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as hub:
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{hub.getsockname()[1]}")
        for name in ("HF_HOME", "HF_HUB_CACHE", "XDG_CACHE_HOME"):
            monkeypatch.setenv(name, str(tmp_path / "cache"))
        monkeypatch.delenv("HF_HUB_OFFLINE", raising=False)
        monkeypatch.setenv("PULSE_SERVER", sound.address)
        findings = {line["check"]: line for line in sayso("doctor", "--json").lines}
        hub.setblocking(False)
        with pytest.raises(BlockingIOError):
            hub.accept()
    assert "Not downloaded yet" in findings["models"]["detail"] and findings["roots"]["status"] == "ok"


def test_an_invalid_config_fails_and_names_the_key(home, sayso):
    (home / "config.toml").write_text("[mouth]\nspeed = 9")
    assert "mouth.speed" in sayso("doctor", status=1).stdout


def test_roots(check, root, monkeypatch):
    fill(root, ["file", ".ssh/key"])
    roots = [root / "file", root / ".ssh", root / "unplugged", root.parent, root]
    monkeypatch.setenv("SAYSO_GUARD__WRITABLE_ROOTS", json.dumps(list(map(str, roots))))
    statuses = [line.partition(":")[0] for line in check(safety.roots).splitlines()]
    assert statuses == ["fail", "fail", "warn", "warn", "ok"]


def test_a_missing_sandbox_fails_only_if_it_is_needed(check, monkeypatch):
    monkeypatch.setattr(sandbox, "bubblewrap", lambda: None)
    assert check(safety.sandbox).startswith("warn")
    assert check(safety.sandbox, 'guard.programs = ["tar"]').startswith("fail")


def test_approvals(check, guard, root, home):
    guard.call("organize_files", {"path": str(fill(root, ["a.pdf"]))}, NOBODY)
    (home / "KILL").touch()
    said = check(safety.approvals, 'guard.approvals = [{tool = "organise"}]')
    assert "1 plan" in said and "stop --clear" in said and "organise, which is no tool" in said


@pytest.mark.parametrize("key", ["ear.model", "ear.turn_model", "mouth.voice", "model.name", "memory.model"])
def test_a_model_that_is_named_and_missing_fails(check, tmp_path, key, monkeypatch):
    monkeypatch.delenv("SAYSO_EAR__TURN_MODEL", raising=False)
    said = check(models.models, f"{key} = '{tmp_path / 'gone'}'")
    assert said.count("fail:") == 1 and f"Correct {key}," in said


def test_the_endpoint(check):
    with ModelServer(models=["small:latest"]) as server:
        settings = f'[model]\nbase_url = "{server.url}"\n'
        assert check(models.endpoint, settings + 'name = "small"').startswith("ok")
        assert "does not list large" in check(models.endpoint, settings + 'worker.name = "large"')
        assert not server.requests
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        said = check(models.endpoint, f'model.base_url = "http://127.0.0.1:{unanswered.getsockname()[1]}/v1"')
    assert said.startswith("fail") and "cannot be reached" in said


@pytest.mark.parametrize(("level", "verdict"), [(0, "is silent"), (0.1, "ok: "), (3, "is clipping")])
def test_the_microphones_level(check, sound, monkeypatch, level, verdict):
    monkeypatch.setenv("PULSE_SERVER", sound.address)
    tone = np.clip(level * np.sin(np.arange(24_000) / 10), -1, 1).astype(np.float32)
    (speaking := threading.Thread(target=sound.say, args=[tone])).start()
    said = check(audio.microphone)
    speaking.join()
    assert verdict in said and not sound.listeners()


def test_a_muted_microphone_is_not_opened_and_a_missing_one_fails(check, sound, monkeypatch):
    monkeypatch.setenv("PULSE_SERVER", sound.address)
    monkeypatch.setattr(devices, "record", lambda *_: pytest.fail("It was opened."))
    mute.store(True)
    assert "sayso unmute" in check(audio.microphone)
    assert check(audio.microphone, 'audio.microphone = "Yeti"').startswith("fail")


def test_programs_and_registration(check, root, monkeypatch):
    monkeypatch.setenv("PATH", str(root))
    monkeypatch.delenv("CLAUDE_CONFIG_DIR", raising=False)
    said = check(agents.programs, 'servers.notes.command = ["notes-mcp"]')
    assert "warn: ffmpeg" in said and "fail: notes-mcp" in said
    fill(root.parent, {".claude.json": '{"mcpServers": {"sayso": {"command": "/gone/python"}}}'})
    assert "fail: claude starts Sayso as /gone/python" in check(agents.mcp)
