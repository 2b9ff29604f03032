"""Scenarios for test_full_disk.py, which gives them a 4 MiB file system of their own at `drive`."""

import json
import os
import re
from pathlib import Path

from sayso.guard import Failed, Waiting
from tests.support.delegating import EXECUTE, committed
from tests.support.guarded import NOBODY, files_in, guard_for, tree

FILES = {"app.py": "old\n", "big": "x" * 500_000}


def delegate(repository, script):
    os.environ["SAYSO_CODING__AGENTS__SCRIPT__COMMAND"] = json.dumps(["sh", "-c", script])
    guard, before = guard_for(repository), tree(repository)
    outcome = guard.call("delegate_coding", {"goal": "Fix it", "working_dir": str(repository)}, EXECUTE)
    assert tree(repository) == before
    return guard, outcome


def rescued(outcome):
    assert isinstance(outcome, Failed) and "is full" in outcome.message, outcome
    return files_in(re.search(r"is in (\S+)\.$", outcome.message)[1])


def while_copying(root, drive):
    _, outcome = delegate(committed(root / "project", {str(n): "x" * 900_000 for n in range(5)}), "true")
    assert isinstance(outcome, Failed) and f"{drive}/cache/sayso/copies is full" in outcome.message, outcome
    assert not files_in(drive / "cache")


def while_the_agent_works(root, drive):
    script = "echo new > app.py; head -c 9000000 /dev/zero > cut; true"
    kept = rescued(delegate(committed(root / "project", FILES), script)[1])
    assert kept.keys() == {"app.py", "cut"} and kept["app.py"] == "new\n"


def while_setting_the_change_aside(root, drive):
    kept = rescued(delegate(committed(root / "project", FILES), "yes | head -c 1200000 > new")[1])
    assert kept == {"new": "y\n" * 600_000}


def while_applying(root, drive):
    os.environ["XDG_CACHE_HOME"] = str(root / "cache")
    repository = committed(drive / "project", FILES)
    before = files_in(repository)
    guard, waiting = delegate(repository, "echo new > app.py; yes | head -c 5000000 > big")
    assert isinstance(waiting, Waiting), waiting
    failed = guard.settle(waiting, True, NOBODY)
    assert isinstance(failed, Failed) and "No space left" in failed.message, failed
    assert Path(failed.result.facts["patch"]).stat().st_size > 5_000_000
    assert not failed.undoable or not guard.undo().left
    assert {name: text for name, text in files_in(repository).items() if "sayso-trash" not in name} == before
