"""Scenarios for test_undo.py, which gives them a small file system of their own at `drive`."""

import os
from contextlib import suppress

from sayso.guard import Done, Failed
from tests.support.guarded import YES, files_in, fill, guard_for, tree


def use_up(drive):
    with suppress(OSError), (drive / "filler").open("wb", buffering=0) as filler:
        while True:
            filler.write(bytes(4096))


def visible(folder):
    return {name: text for name, text in tree(folder).items() if ".sayso-trash" not in name and "filler" not in name}


def move_across_devices(root, drive):
    before = tree(fill(root, {"album/a.jpg": "a", "album/inner/b.jpg": "b", "big": "x" * 5_000_000, "drive/c": "c"}))
    guard = guard_for(root)

    def move(source, destination):
        return guard.call("files", {"action": "move", "path": str(source), "destination": str(destination)}, YES)

    assert "No space left" in move(root / "big", drive).message
    assert tree(root) == before
    assert isinstance(move(root / "album", drive), Done)
    assert isinstance(move(drive / "c", root), Done)
    assert set(files_in(root)) >= {"drive/album/inner/b.jpg", "c"}
    assert not (root / "album").exists()
    use_up(drive)
    assert not guard.undo().left
    assert not guard.undo().left
    assert visible(root) == before


def fill_the_backup_drive(root, drive):
    fill(root / "source", {f"{number}.bin": "n" * 1_000_000 for number in range(6)})
    before = tree(fill(drive, {f"{number}.bin": "old" for number in range(6)}))
    guard = guard_for(root)
    outcome = guard.call("backup_sync", {"source": str(root / "source"), "destination": str(drive)}, YES)
    assert isinstance(outcome, Failed)
    assert "No space left" in outcome.message
    assert set(visible(drive).values()) == {"old", "n" * 1_000_000}
    use_up(drive)
    assert not guard.undo().left
    assert visible(drive) == before


def back_up_to_a_new_root(root, drive):
    fill(root / "source", ["a"])
    arguments = {"source": str(root / "source"), "destination": str(drive / "backup")}
    assert isinstance(guard_for(drive / "backup").call("backup_sync", arguments, YES), Done)
    assert list(drive.iterdir()) == [drive / "backup"]


def undo_on_a_full_disk(root, drive):
    before = tree(fill(drive / "inbox", [f"{number}.pdf" for number in range(50)]))
    guard = guard_for(root)
    assert isinstance(guard.call("organize_files", {"path": str(drive / "inbox")}, YES), Done)
    guard.close()
    use_up(drive)
    assert os.statvfs(drive).f_bavail == 0
    assert not guard_for(root).undo().left
    assert tree(drive / "inbox") == before
