"""Each scenario in disk_scenarios.py runs in a process that sees a real 4 MiB file system."""

import subprocess
import sys

import pytest

from tests.support import needs

ON_THE_TARGET = ["move_across_devices", "fill_the_backup_drive", "back_up_to_a_new_root", "converting"]
ON_THE_HOME = ["every_change", "a_long_plan_and_its_undo", "reading_and_timers", "a_first_start"]


@pytest.mark.parametrize("scenario", ON_THE_TARGET + ON_THE_HOME)
def test_on_a_small_disk(root, scenario):
    if scenario == "converting":
        needs.program("ffmpeg")
    (drive := root / "drive").mkdir()
    mounts = ["--dev-bind", "/", "/", "--size", str(4 << 20), "--tmpfs", drive]
    code = f"import pathlib, sys, tests.guard.disk_scenarios as m; m.{scenario}(*map(pathlib.Path, sys.argv[1:]))"
    command = [needs.program("bwrap"), *mounts, sys.executable, "-c", code, root, drive]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
