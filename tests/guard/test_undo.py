import errno
import os
import shutil
import time
from contextlib import closing

import pytest

from sayso.core.errors import SaysoError
from sayso.guard import Failed, disk, journal
from sayso.guard.trash import TrashFolders
from sayso.store import database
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
    [why] = guard.undo().left
    assert "has changed since" in why and "the earlier one stays at" in why
    assert tree(root) == {"a": "the user's own"}


@pytest.mark.parametrize("new_name", ["deep/b", "a"])
def test_undo_keeps_a_copied_folder_in_which_a_file_was_renamed(root, guard, call, new_name):
    fill(root, ["one/deep/a"])
    run = call("files", action="copy", path=root / "one", destination=root / "two").run
    renamed = (root / "two/deep/a").rename(root / "two" / new_name)
    assert guard.undo().left == [f"{root / 'two'} has changed since, so it stays."]
    renamed.rename(root / "two/deep/a")
    assert not guard.undo(run).left and not (root / "two").exists()


def test_a_folder_copy_that_was_journalled_without_its_layout_can_be_undone(root, guard, call):
    call("files", action="copy", path=fill(root / "one", ["a"]), destination=root / "two")
    with closing(database.connect()) as connection:
        connection.execute("UPDATE journal SET stamp = json_remove(stamp, '$[3]')")
    assert not guard.undo().left and not (root / "two").exists()


def test_undo_keeps_a_replacement_once_the_trash_is_deleted(root, home, guard, call):
    fill(root, {"a": "old"})
    run = call("files", action="write", path=root / "a", content="new").run
    shutil.rmtree(home / "trash")
    for _ in range(2):
        assert guard.undo(run).left == [f"{root / 'a'} stays, since the earlier file cannot be put back."]
    assert tree(root) == {"a": "new"}


@pytest.fixture
def moved_to_another_drive(root, call, monkeypatch):
    volume_of = TrashFolders.volume_of
    monkeypatch.setattr(TrashFolders, "volume_of", lambda self, path: volume_of(self, path) + "-usb" * ("usb" in path))
    fill(root, {"a": "thesis"})
    return call("files", action="move", path=root / "a", destination=root / "usb/a").run


def test_a_file_stays_on_the_other_drive_once_the_trash_is_deleted(root, home, guard, moved_to_another_drive):
    shutil.rmtree(home / "trash")
    assert guard.undo().left and files_in(root) == {"usb/a": "thesis"}


def test_a_file_stays_on_the_other_drive_while_its_name_is_taken(root, guard, moved_to_another_drive):
    fill(root, {"a": "other"})
    assert guard.undo().left and files_in(root) == {"a": "other", "usb/a": "thesis"}
    (root / "a").unlink()
    assert not guard.undo(moved_to_another_drive).left and tree(root) == {"a": "thesis"}


def test_ctrl_c_in_an_undo_says_how_to_finish_it(root, guard, call):
    def interrupt(progress):
        if progress.done:
            raise KeyboardInterrupt

    before = tree(fill(root, [f"{number}.pdf" for number in range(600)]))
    run = call("organize_files", path=root).run
    with pytest.raises(SaysoError, match=f"sayso undo {run}"):
        guard.undo(progress=interrupt)
    assert guard.audit.run(run)["status"] == "partly undone"
    assert not guard.undo().left and tree(root) == before


def test_undo_names_each_path_once(root, guard, call):
    fill(root, {"a": "old"})
    call("files", action="write", path=root / "a", content="new")
    call("files", action="move", path=root / "a", destination=root / "A")
    assert guard.undo().deeds == guard.undo().deeds == {str(root / "a"): "put back"}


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


def test_undo_reports_its_progress(root, guard, call, monkeypatch):
    monkeypatch.setattr(journal, "PAGE", 2)
    call("organize_files", path=fill(root, ["a.pdf", "b.pdf", "c.pdf", "d.pdf"]))
    reports = []
    guard.undo(progress=reports.append)
    assert [(report.done, report.total) for report in reports] == [(0, 5), (2, 5), (4, 5)]


def test_old_runs_leave_the_audit_unless_they_can_be_undone(root, guard, call, monkeypatch):
    call("system_info")
    undoable = call("files", action="write", path=root / "a", content="").run
    monkeypatch.setattr(time, "time", lambda later=time.time() + 366 * 86_400: later)  # noqa: B008
    recent = call("system_info").run
    assert [run["id"] for run in guard.audit.runs(10)] == [recent, undoable]
    assert {event["run"] for event in guard.audit.events()} == {recent, undoable}


def test_a_move_to_another_drive_keeps_a_files_tags(root, call, monkeypatch):
    fill(root, ["a.pdf"])
    try:
        os.setxattr(root / "a.pdf", "user.xdg.tags", b"taxes")
    except (AttributeError, OSError):
        pytest.skip("No extended attributes here")
    inode, volume_of = (root / "a.pdf").stat().st_ino, TrashFolders.volume_of
    asked_by_a_move = iter([-1])
    monkeypatch.setattr(TrashFolders, "volume_of", lambda *given: next(asked_by_a_move, None) or volume_of(*given))
    call("run_shell", command="mv a.pdf b.pdf", working_dir=root)
    assert (root / "b.pdf").stat().st_ino != inode and os.getxattr(root / "b.pdf", "user.xdg.tags") == b"taxes"
