"""Ctrl-C and SIGTERM end a command, whatever it is doing."""

import asyncio
import signal
import socket
import subprocess
import sys
import tempfile
from contextlib import asynccontextmanager

import numpy as np
import pytest
import soundfile

from sayso import config
from sayso.app import chat
from sayso.app.mind import open_shared
from sayso.core.clock import RATE
from sayso.core.tasks import beside
from tests.support import needs
from tests.support.processes import launched, started
from tests.support.spoken import silence, speech
from tests.support.waiting import PATIENCE_S

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="sends signals")

STUCK = """
import asyncio, time
from sayso.cli import running

async def main():
    try:
        print("ready", flush=True)
        await asyncio.Event().wait()
    finally:
        print("cleaning", flush=True)
        {cleaning}

running.CLEAN_UP_S = {seconds}
running.run(main())
"""
INTERRUPTED_IMPORT = """
import sayso.config
from sayso.cli.main import main

def load():
    raise ImportError("initialization failed") from KeyboardInterrupt()

sayso.config.load = load
main()
"""
INTERRUPTED_START = """
import signal, sys

signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job inherits it ignored.
sys.addaudithook(lambda event, what: event == "import" and what[0] == "click" and signal.raise_signal(signal.SIGINT))
import sayso.__main__
"""


def python(script, *words):
    return launched([sys.executable, "-c", script, *words], stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def ending(process):
    return process.wait(PATIENCE_S), process.stderr.read()


@pytest.mark.parametrize("cleaning", ["await asyncio.Event().wait()", "time.sleep(999)"])
def test_a_clean_up_that_hangs_is_given_up(cleaning):
    with python(STUCK.format(cleaning=cleaning, seconds=0.1)) as process:
        process.stdout.readline()
        process.terminate()
        assert ending(process) == (130, "sayso: Stopped without cleaning up, which took over 0.1 s.\n")


def test_a_second_ctrl_c_does_not_wait():
    with python(STUCK.format(cleaning="time.sleep(999)", seconds=999)) as process:
        for stage in ("ready\n", "cleaning\n"):
            assert process.stdout.readline() == stage
            process.send_signal(signal.SIGINT)
        assert ending(process) == (130, "")


def test_ctrl_c_at_the_very_start_shows_no_traceback():
    with python(INTERRUPTED_START) as process:
        assert ending(process) == (-signal.SIGINT, "")


def test_ctrl_c_that_a_library_turns_into_an_error_shows_no_traceback():
    with python(INTERRUPTED_IMPORT, "talk") as process:
        assert ending(process) == (1, "Aborted!\n")


@pytest.mark.parametrize("words", [["say", "Hi"], ["voices", "preview", "en_GB-alba-low"], ["goal", "Rest"], ["talk"]])
def test_a_download_that_stalls_does_not_hold_up_the_end(words, monkeypatch, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as hub:
        hub.settimeout(PATIENCE_S)
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{hub.getsockname()[1]}")
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        monkeypatch.delenv("HF_HUB_OFFLINE", raising=False)
        for name in ("HF_HOME", "HF_HUB_CACHE", "XDG_CACHE_HOME"):
            monkeypatch.setenv(name, str(tmp_path))
        with started(*words, **dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)) as process:
            with hub.accept()[0]:
                process.terminate()
                status, errors = ending(process)
            assert status == 130 and "sayso:" not in errors


def test_a_transcript_that_is_interrupted_keeps_its_lines_and_leaves_nothing_else(home, tmp_path):
    sound = np.concatenate([speech("We should move the meeting to Friday."), silence(1)])
    soundfile.write(tmp_path / "in.wav", np.tile(sound, 100), RATE)
    with started("meeting", "--input", tmp_path / "in.wav") as process:
        first = process.stdout.readline()
        process.send_signal(signal.SIGINT)
        assert ending(process)[0] == 130
    (kept,) = home.glob("meetings/*/*")
    assert "Friday" in first and kept.read_text().startswith(first)


async def test_a_model_that_is_still_loading_is_called_off_with_the_conversation(monkeypatch):
    loading = asyncio.Event()

    @asynccontextmanager
    async def open_slowly(*_):
        loading.set()
        yield await asyncio.Event().wait()

    async def use(shared):
        await shared.worker()

    monkeypatch.setattr(chat, "open_chat", open_slowly)
    async with open_shared(config.load(), print) as shared, beside(use(shared)):
        await loading.wait()
    assert asyncio.all_tasks() == {asyncio.current_task()}


def test_a_sound_server_that_never_answers_does_not_hold_up_the_end(monkeypatch):
    with tempfile.TemporaryDirectory() as folder, socket.socket(socket.AF_UNIX) as server:
        server.bind(f"{folder}/mute")
        server.listen()
        server.settimeout(PATIENCE_S)
        monkeypatch.setenv("PULSE_SERVER", f"unix:{folder}/mute")
        needs.program("pactl")  # and so its library
        with started("meeting") as process, server.accept()[0]:
            process.terminate()
            assert ending(process) == (130, "")
