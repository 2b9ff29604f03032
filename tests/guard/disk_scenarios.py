"""Scenarios for test_full_disk.py, which gives them a small file system of their own at `drive`."""

import os
import shutil
import subprocess
from contextlib import closing, suppress
from dataclasses import replace
from itertools import product

from sayso.core import folders
from sayso.core.errors import SaysoError
from sayso.guard import Done, Failed, context
from tests.support.guarded import YES, files_in, fill, guard_for, tree

PAGE = 4096


def use_up(drive, leaving=0):
    with (drive / "filler").open("ab", buffering=0) as filler:
        with suppress(OSError):
            while True:
                filler.write(bytes(1 << 20))
        filler.truncate(filler.tell() - leaving)


def make_room(drive):
    (drive / "filler").unlink()


def names_the_cause(message):
    return "No space left" in message or "is full" in message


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


def every_change(root, drive):
    """The disk runs out at one point after another, under the files, the home or both."""
    changes = [
        ("files", {"action": "move", "path": "a.pdf", "destination": "inner/b.pdf"}),
        ("files", {"action": "move", "path": "far/c.pdf", "destination": "a.pdf"}),
        ("files", {"action": "copy", "path": "inner", "destination": "copied"}),
        ("files", {"action": "write", "path": "a.pdf", "content": "new" * 5000}),
        ("files", {"action": "trash", "path": "inner"}),
        ("organize_files", {"path": ".", "recursive": True}),
    ]
    places = [(drive, root), (root, drive), (drive, drive)]
    seen = set()
    for (tool, arguments), (home, files), pages in product(changes, places, (0, 8, 16, 24, 32, 60)):
        os.environ["SAYSO_HOME"] = str(home / "home")
        near = fill(files / "near", {"a.pdf": "a" * 9000, "inner/b.pdf": "b" * 9000})
        far = fill((root if files == drive else drive) / "far", {"c.pdf": "c" * 9000})
        os.chdir(near)
        (near / "far").symlink_to(far)  # On the other device.
        before = visible(near), visible(far)
        with closing(guard_for(root)) as guard:
            (folders.home() / "reserve").unlink()  # Whatever fills the disk has taken that too.
            use_up(drive, leaving=pages * PAGE)
            outcome = guard.call(tool, arguments, YES)
            seen.add(type(outcome))
            if not isinstance(outcome, Done):
                assert names_the_cause(outcome.message), outcome
                assert (visible(near), visible(far)) == before, outcome
            make_room(drive)
            assert guard.audit.run(outcome.run)["status"] == ("done" if isinstance(outcome, Done) else "failed")
            assert isinstance(outcome, Done) or isinstance(guard.call(tool, arguments, YES), Done)
            use_up(drive)
            assert not guard.undo().left
            assert (visible(near), visible(far)) == before
            make_room(drive)
        with closing(guard_for(root)) as guard:
            assert guard.audit.runs(1)[0]["status"] == "undone"
        os.chdir(root)
        for folder in (near, far, folders.home()):
            shutil.rmtree(folder)
    assert seen == {Done, Failed}


def a_long_plan_and_its_undo(root, drive):
    """The journal outgrows the disk halfway through."""
    os.environ["SAYSO_HOME"] = str(drive / "home")
    before = tree(fill(root / "inbox", [f"{number:0100}.pdf" for number in range(2000)]))
    context.PROGRESS_EVERY_S = 0

    def fill_halfway(progress):
        if (progress.done, progress.total) == (1000, 2001):
            (folders.home() / "reserve").unlink()
            use_up(drive)

    with closing(guard_for(root)) as guard:
        outcome = guard.call("organize_files", {"path": str(root / "inbox")}, replace(YES, progress=fill_halfway))
        make_room(drive)
    assert names_the_cause(outcome.message), outcome
    assert outcome.result.facts["counts"]["move"] == len(tree(root / "inbox/Documents")) > 0
    guard_for(root).close()
    use_up(drive)
    with closing(guard_for(root)) as guard:
        assert not guard.undo().left
    assert tree(root / "inbox") == before
    assert guard_for(root).audit.runs(1)[0]["status"] == "undone"


def reading_and_timers(root, drive):
    os.environ["SAYSO_HOME"] = str(drive / "home")
    guard, timer = guard_for(root), {"action": "set", "seconds": 60}
    (folders.home() / "reserve").unlink()
    use_up(drive)
    assert isinstance(read := guard.call("disk_audit", {"path": str(drive)}, YES), Done)
    assert names_the_cause(guard.call("timer", timer, YES).message)
    make_room(drive)
    assert isinstance(guard.call("timer", timer, YES), Done)
    assert [event["decision"] for event in guard.audit.events(run=read.run)] == ["called", "done"]


def a_first_start(root, drive):
    os.environ["SAYSO_HOME"] = str(drive / "home")
    for pages in range(0, 60, 4):
        use_up(drive, leaving=pages * PAGE)
        try:
            guard_for(root).close()
        except SaysoError as error:
            assert names_the_cause(str(error)), error
        make_room(drive)
        with closing(guard_for(root)) as guard:
            assert isinstance(guard.call("system_info", {}, YES), Done)
        shutil.rmtree(folders.home())


def converting(root, drive):
    """A short recording is written only as the file is closed."""
    subprocess.run(["ffmpeg", "-v", "error", "-f", "lavfi", "-i", "sine=duration=1", root / "a.flac"], check=True)
    guard, arguments = guard_for(root), {"path": str(root / "a.flac"), "format": "wav", "destination": str(drive)}
    use_up(drive, leaving=PAGE)
    assert names_the_cause(guard.call("transcode_media", arguments, YES).message)
    assert not visible(drive)
    make_room(drive)
    assert isinstance(guard.call("transcode_media", arguments, YES), Done)
