import os

import pytest

from sayso.guard import Done, Failed, Refused, copying
from sayso.tools import backup_sync
from tests.support.guarded import NOBODY, files_in, fill, tree


@pytest.fixture
def source(root):
    return fill(root.parent / "source", ["a", "sub/b"])


@pytest.fixture
def back_up(root, source, call):
    return lambda *caller, **options: call("backup_sync", *caller, source=source, destination=root / "copy", **options)


def test_only_changes_are_copied(root, source, back_up):
    (source / "link").symlink_to("a")
    fill(source, ["repo/.git/hooks/pre-commit", "setup.exe"])
    (source / "a").chmod(0o751)
    back_up()
    assert tree(root / "copy") == tree(source)
    assert (root / "copy/a").stat().st_mode == (source / "a").stat().st_mode
    assert "up to date" in back_up().message
    fill(source, {"a": "edited"})
    assert back_up().result.facts["counts"] == {"copy": 1, "replace": 1}


def test_a_mirror_lists_every_removal_and_can_be_undone(root, source, guard, back_up):
    before = tree(fill(root / "copy", [f"old{number}" for number in range(80)] + ["sub", "gone/x", "gone/.env"]))
    steps = back_up(NOBODY, mirror=True).record()["result"]["steps"]
    assert sum(step.startswith("trash") for step in steps) == 82
    back_up(mirror=True)
    assert files_in(root / "copy") == files_in(source) | {"gone/.env": "gone/.env"}
    guard.undo()
    assert tree(root / "copy") == before


def test_a_mirror_of_an_empty_or_missing_source_is_refused(root, call):
    fill(root, ["copy/precious"])
    (root / "mount/empty").mkdir(parents=True)
    assert isinstance(call("backup_sync", source=root / "mount", destination=root / "copy", mirror=True), Refused)
    assert isinstance(call("backup_sync", source=root / "absent", destination=root / "copy", mirror=True), Failed)
    assert files_in(root) == {"copy/precious": "copy/precious"}


def test_protected_files_are_skipped_and_counted(root, source, back_up):
    fill(source, [".ssh/id", "sub/.env"])
    outcome = back_up()
    assert "2 protected items skipped" in outcome.message
    assert set(files_in(root / "copy")) == {"a", "sub/b"}


def test_a_copy_whose_checksum_differs_fails_and_replaces_nothing(root, back_up, monkeypatch):
    fill(root, {"copy/a": "the last good backup"})
    monkeypatch.setattr(copying, "checksum", lambda *_: b"damaged")
    outcome = back_up()
    assert isinstance(outcome, Failed)
    assert "checksum" in outcome.message
    assert files_in(root / "copy") == {"a": "the last good backup"}


def test_checksum_finds_a_change_that_size_and_time_hide(root, source, back_up):
    back_up()
    os.utime(fill(root, {"copy/a": "?"}) / "copy/a", ns=(0, (source / "a").stat().st_mtime_ns))
    assert back_up(checksum=True).result.facts["counts"]["copy"] == 1


def test_times_that_a_fat_drive_rounded_are_no_change(root, source, back_up):
    os.utime(source / "a", (0, 1001.5))
    back_up()
    os.utime(root / "copy/a", (0, 1000))
    assert "up to date" in back_up().message


def test_a_link_in_the_destination_is_not_written_through(root, back_up):
    outside = fill(root.parent / "outside", ["b"])
    (root / "copy").mkdir()
    (root / "copy/sub").symlink_to(outside)
    assert isinstance(back_up(), Done)
    assert tree(outside) == {"b": "b"}


def test_a_drive_that_ignores_case(root, source, back_up, monkeypatch):
    fill(root, {"copy/A": "older"})
    exists = os.path.lexists
    monkeypatch.setattr(backup_sync.os.path, "lexists", lambda path: exists(path) or path == str(root / "copy/a"))
    assert "trash" not in back_up(NOBODY, mirror=True).plan.counts
    if not (source / "A").exists():
        fill(source, ["A"])
        assert "ignores case" in back_up().message


def test_a_backup_cannot_hold_its_source(root, call):
    assert call("backup_sync", source=root, destination=root / "copy").exit_status == 2


def test_an_unreadable_folder_is_not_taken_for_an_empty_one(root, source, back_up, monkeypatch):
    back_up()

    def statuses(folder, real=backup_sync.statuses):
        if folder == str(source / "sub"):
            raise PermissionError(13, "Permission denied", folder)
        return real(folder)

    monkeypatch.setattr(backup_sync, "statuses", statuses)
    assert "Permission denied" in back_up(mirror=True).message
    assert tree(root / "copy") == tree(source)
