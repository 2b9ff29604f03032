"""Over random trees and plans, a process that dies at a random point loses nothing: undo restores it all."""

import os
import random
import signal
import tempfile
from contextlib import closing, suppress
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from sayso.core.errors import SaysoError
from sayso.guard import disk, execution
from sayso.guard.journal import Journal
from sayso.guard.trash import TrashFolders
from sayso.tools import Catalogue
from tests.support.guarded import YES, guard_for, tree

pytestmark = pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
NAMES = ["a.pdf", "A.pdf", "a (2).pdf", "a.tar.gz", "b.jpg", "Documents", "Other", "x", ".hidden", "é.txt", "-\n.mp3"]
CALLS = [
    ("organize_files", {"path": "."}),
    ("organize_files", {"path": ".", "recursive": True}),
    ("organize_files", {"path": "one", "recursive": True, "by": "date"}),
    ("backup_sync", {"source": "one", "destination": "two"}),
    ("backup_sync", {"source": "two", "destination": "one", "mirror": True}),
    ("run_shell", {"command": "rm -r one/*"}),
    ("run_shell", {"command": "mv one/*.pdf two"}),
    ("run_shell", {"command": "mv one two/inner/moved"}),
    ("run_shell", {"command": "cp -r two one/copied"}),
    ("files", {"action": "write", "path": "one/a.pdf", "content": "written"}),
]


def grow(folder, chance, depth):
    folder.mkdir()
    for name in chance.sample(NAMES, chance.randint(2, 6)):
        path, kind = folder / name, chance.random()
        if os.path.lexists(path):
            continue
        if kind < 0.25 and depth:
            grow(path, chance, depth - 1)
        elif kind < 0.35:
            path.symlink_to(chance.choice(NAMES))
        else:
            path.write_bytes(chance.randbytes(chance.randint(0, 40)))


def die_during(work, point):
    """Runs `work` in a child that gets SIGKILL just before or after its nth change to the disk or the journal."""
    if pid := os.fork():
        assert os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]) in (0, -signal.SIGKILL)
        return
    points = iter(range(10**6))

    def mortal(function):
        def call(*arguments):
            next(points) == point and os.kill(os.getpid(), signal.SIGKILL)
            result = function(*arguments)
            next(points) == point and os.kill(os.getpid(), signal.SIGKILL)
            return result

        return call

    status = 1
    try:
        for name in ("rename", "make_folder", "remove_empty_folder", "create"):
            setattr(disk, name, mortal(getattr(disk, name)))
        Journal.record, Journal.forget = mortal(Journal.record), mortal(Journal.forget)
        work()
        status = 0
    finally:
        os._exit(status)


def undo_all(root):
    with closing(guard_for(root)) as guard, suppress(SaysoError):
        while True:
            guard.undo()


@settings(max_examples=int(os.environ.get("CRASH_EXAMPLES", "80")), suppress_health_check=list(HealthCheck))
@given(seed=st.integers(0, 2**32))
def test_undo_restores_everything_after_a_crash(tmp_path, monkeypatch, seed):
    chance, scratch = random.Random(seed), Path(tempfile.mkdtemp(dir=tmp_path)).resolve()
    root = scratch / "root"
    for folder in (root, root / "one", root / "two"):
        grow(folder, chance, depth=2)
    before, calls, one_run = tree(root), chance.choices(CALLS, k=chance.randint(1, 3)), chance.random() < 0.5
    for name, _ in calls:
        Catalogue()[name].schema  # noqa: B018 - loaded here once, and not in each child

    def change():
        execution.BATCH_STEPS = chance.choice([1, 3, 500])
        if chance.random() < 0.3:  # As if `two` were another drive.
            volume_of = TrashFolders.volume_of
            TrashFolders.volume_of = lambda self, path: volume_of(self, path) + "-two" * ("/two/" in path)
        guard = guard_for(root)
        run = guard.audit.begin("test", "goal") if one_run else None
        for name, arguments in calls:
            guard.call(name, arguments, YES, run)

    monkeypatch.setenv("SAYSO_HOME", str(scratch / "home"))
    monkeypatch.chdir(root)
    die_during(change, point=chance.randint(0, 90))
    die_during(lambda: undo_all(root), point=chance.randint(0, 40))
    undo_all(root)
    assert tree(root) == before
