import errno
import os
import shutil
import subprocess
import sys
import time

import pytest

from sayso.core.errors import SaysoError
from sayso.guard import Failed, disk
from tests.support import needs
from tests.support.guarded import NOBODY, YES, files_in, fill, tree


def test_undo_goes_back_one_run_at_a_time(root, guard, call):
    call("files", action="write", path=root / "a", content="one")
    call("files", action="write", path=root / "a", content="two")
    call("system_info")
    guard.undo()
    assert tree(root) == {"a": "one"}
    guard.undo()
    assert tree(root) == {}
    with pytest.raises(SaysoError, match="nothing to undo"):
        guard.undo()


def test_undo_keeps_what_the_user_wrote_since(root, guard, call):
    fill(root, {"a": "old"})
    call("files", action="write", path=root / "a", content="Sayso's")
    fill(root, {"a": "the user's own"})
    assert guard.undo().left
    assert tree(root) == {"a": "the user's own"}


def test_undo_leaves_a_taken_name_alone_and_can_try_again(root, guard, call):
    fill(root, ["a.pdf", "b.pdf"])
    run = call("organize_files", path=root).run
    fill(root, {"a.pdf": "new", "Documents/b.pdf": "edited in place"})
    assert guard.undo().left
    assert files_in(root) == {"a.pdf": "new", "Documents/a.pdf": "a.pdf", "b.pdf": "edited in place"}
    (root / "a.pdf").rename(root / "new.pdf")
    assert not guard.undo(run).left
    assert set(tree(root)) == {"a.pdf", "b.pdf", "new.pdf"}


def test_a_file_that_changed_after_the_preview_stops_only_its_step(root, guard, call):
    fill(root, ["a.pdf", "b.pdf", "c.pdf"])
    waiting = call("organize_files", NOBODY, path=root)
    fill(root, {"a.pdf": "edited since", "Documents/b.pdf": "new here"})
    outcome = guard.settle(waiting, True, YES)
    assert (type(outcome), outcome.result.facts["failed"]) == (Failed, 2)
    assert not guard.undo().left
    assert files_in(root) == {
        "a.pdf": "edited since",
        "b.pdf": "b.pdf",
        "c.pdf": "c.pdf",
        "Documents/b.pdf": "new here",
    }


def test_a_replacement_that_fails_halfway_puts_the_old_file_back(root, guard, call):
    fill(root, ["a", "b"])
    waiting = call("files", NOBODY, action="move", path=root / "a", destination=root / "b")
    (root / "a").unlink()
    assert not guard.settle(waiting, True, YES).undoable
    assert tree(root) == {"b": "b"}


def test_undo_remakes_a_folder_that_the_user_removed(root, guard, call):
    before = tree(fill(root, ["deep/er/a.pdf"]))
    call("organize_files", path=root, recursive=True)
    shutil.rmtree(root / "deep")
    guard.undo()
    assert tree(root) == before


def test_the_trash_is_emptied_after_its_time(root, home, guard, call, monkeypatch):
    fill(root, ["a", "b"])
    old = call("files", action="trash", path=root / "a").run
    monkeypatch.setattr(time, "time", lambda later=time.time() + 31 * 86_400: later)  # noqa: B008
    call("files", action="trash", path=root / "b")
    assert list(files_in(home / "trash").values()) == ["b"]
    with pytest.raises(SaysoError, match="too old"):
        guard.undo(old)


def test_a_drive_that_cannot_refuse_to_replace_still_loses_nothing(root, monkeypatch):
    monkeypatch.setattr(disk, "_rename_at", None)
    fill(root, ["a", "b"])
    with pytest.raises(OSError, match=os.strerror(errno.EEXIST)):
        disk.rename(str(root / "a"), str(root / "b"))
    assert tree(root) == {"a": "a", "b": "b"}


def with_small_disk(mount_point, scenario, root):
    """Runs a scenario in a process that sees a real 4 MiB file system at the mount point."""
    mount_point.mkdir(exist_ok=True)
    mounts = ["--dev-bind", "/", "/", "--size", str(4 << 20), "--tmpfs", mount_point]
    code = f"import pathlib, sys, tests.guard.small_disk as m; m.{scenario}(*map(pathlib.Path, sys.argv[1:]))"
    command = [needs.program("bwrap"), *mounts, sys.executable, "-c", code, root, mount_point]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("scenario", ["move_across_devices", "fill_the_backup_drive", "back_up_to_a_new_root"])
def test_on_another_device(root, scenario):
    with_small_disk(root / "drive", scenario, root)


def test_undo_when_the_disk_of_the_database_is_full(root, monkeypatch):
    monkeypatch.setenv("SAYSO_HOME", str(root / "drive/sayso"))
    with_small_disk(root / "drive", "undo_on_a_full_disk", root)
