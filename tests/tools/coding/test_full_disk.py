import subprocess
import sys

import pytest

from sayso.guard import sandbox


@pytest.mark.parametrize(
    "scenario", ["while_copying", "while_the_agent_works", "while_setting_the_change_aside", "while_applying"]
)
def test_a_full_disk_loses_nothing_and_is_named(scenario, root, monkeypatch, sandboxed):
    (drive := root / "drive").mkdir()
    monkeypatch.setenv("SAYSO_HOME", str(drive / "home"))
    monkeypatch.setenv("XDG_CACHE_HOME", str(drive / "cache"))
    mounts = ["--dev-bind", "/", "/", "--size", str(4 << 20), "--tmpfs", drive]
    code = f"import pathlib, sys, tests.tools.coding.full_disk as m; m.{scenario}(*map(pathlib.Path, sys.argv[1:]))"
    command = [sandbox.bubblewrap(), *mounts, sys.executable, "-c", code, root, drive]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
