import json
import os
import subprocess
import sys

import pytest
from huggingface_hub.constants import HF_HOME
from hypothesis import settings

from sayso.core import folders
from tests.support.pulse import SoundServer

# The tests share the user's downloads, even when they move HOME, and keep what they convert in a cache of their own.
os.environ["HF_HOME"] = HF_HOME
if "PYTEST_XDIST_WORKER" not in os.environ:  # which inherits it
    os.environ["XDG_CACHE_HOME"] = str(folders.cache().with_name("sayso-tests"))

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """Each test gets its own Sayso home, and none of the developer's settings."""
    for name in [name for name in os.environ if name.startswith("SAYSO_")]:
        monkeypatch.delenv(name)
    folder = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("SAYSO_HOME", str(folder))
    monkeypatch.setenv("SAYSO_LANGUAGE", "en")
    if turn_model := os.environ.get("TURN_MODEL"):  # for where the hub does not serve it
        monkeypatch.setenv("SAYSO_EAR__TURN_MODEL", turn_model)
    return folder


@pytest.fixture(autouse=True)
def bare_machine(monkeypatch, home):
    """No test sees the developer's own desktop, keys or microphone."""
    for name in ("DISPLAY", "WAYLAND_DISPLAY"):
        monkeypatch.delenv(name, raising=False)
    for name in ("DBUS_SESSION_BUS_ADDRESS", "DBUS_SYSTEM_BUS_ADDRESS"):
        monkeypatch.setenv(name, f"unix:path={home}/none")
    monkeypatch.setenv("PULSE_SERVER", f"unix:{home}/none")


@pytest.fixture
def sound(request, monkeypatch):
    with SoundServer(getattr(request, "param", "pulseaudio")) as server:
        monkeypatch.setenv("PULSE_SERVER", server.address)
        yield server


@pytest.fixture
def steady_voice(monkeypatch):
    """For a test that listens to what another process says."""
    from tests.support.spoken import voice_file

    monkeypatch.setenv("SAYSO_MOUTH__VOICE", str(voice_file()))


@pytest.fixture
def sayso():
    """Runs the real command. With --json, `.lines` holds the parsed output."""

    def run(*words, stdin="", status=0):
        command = [sys.executable, "-m", "sayso", *map(str, words)]
        done = subprocess.run(command, input=stdin, capture_output=True, encoding="utf-8", timeout=280)
        assert "Traceback" not in done.stderr, done.stderr
        assert done.returncode == status, done.stderr + done.stdout
        done.lines = [json.loads(line) for line in done.stdout.splitlines()] if "--json" in words else []
        return done

    return run
