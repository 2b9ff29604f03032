"""What Sayso started ends with it, however it ends: even a program that ignores its input, and its daemon."""

import json
import signal
import subprocess
import sys

import psutil
import pytest

from sayso.core.tether import is_alive, tethered
from tests.support import needs
from tests.support.delegating import repository, sandboxed  # noqa: F401
from tests.support.guarded import root  # noqa: F401
from tests.support.processes import launched
from tests.support.waiting import wait_until

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Only Linux can follow a daemon")

SAYSO = """
import sys
from sayso import config
from sayso.cli import main, running
from sayso.guard import sandbox

async def bridge():
    from sayso.bridges.choosing import open_agent
    async with open_agent("claude", config.load(), print):
        pass

if sys.argv.pop(1) == "bare":
    sandbox.bubblewrap = lambda: None
running.run(bridge()) if sys.argv[1:] == ["bridge"] else main.main()
"""
STUBBORN = "#!/bin/sh\ntrap '' TERM INT HUP\n(setsid sleep 100 &)\nsleep 100\n"
WORDS = {
    "bridge": ["bridge"],
    "delegation": ["run", "delegate_coding", "--execute", "-p", '{"goal": "Wait", "cli": "claude"}'],
    "server": ["run", "stubborn__tool"],
}


@pytest.mark.parametrize(
    "way",
    [
        *(f"{what} {box} SIGKILL" for what in ("bridge", "delegation") for box in ("boxed", "bare")),
        *("server bare SIGKILL", "bridge bare SIGINT", "delegation bare SIGTERM"),
    ],
)
def test_nothing_outlives_sayso(way, repository, tmp_path, monkeypatch, sandboxed):  # noqa: F811
    needs.program("setsid")
    (program := tmp_path / "stubborn").write_text(STUBBORN)
    program.chmod(0o755)
    monkeypatch.setenv("SAYSO_CODING__AGENTS__CLAUDE__COMMAND", json.dumps([str(program)]))
    monkeypatch.setenv("SAYSO_SERVERS__STUBBORN__COMMAND", json.dumps([str(program)]))
    what, box, ending = way.split()
    with launched([sys.executable, "-c", SAYSO, box, *WORDS[what]], cwd=repository) as sayso:

        def whole_family():
            family = psutil.Process(sayso.pid).children(recursive=True)
            return sum(each.info["name"] == "sleep" and each in family for each in everyone()) == 2 and family

        family = wait_until(whole_family)
        sayso.send_signal(signal.Signals[ending])
        wait_until(lambda: not any(map(is_alive, family)))


def everyone():
    return psutil.process_iter(["name"])


def test_a_tethered_program_keeps_its_streams_and_status():
    done = subprocess.run(tethered(["sh", "-c", "cat; echo no >&2; exit 7"]), input=b"yes", capture_output=True)
    assert (done.stdout, done.stderr, done.returncode) == (b"yes", b"no\n", 7)


def test_another_pythons_variables_reach_only_the_program():
    done = subprocess.run(tethered(["printenv", "PYTHONHOME"]), env={"PYTHONHOME": "/nowhere"}, capture_output=True)
    assert done.stdout == b"/nowhere\n"
