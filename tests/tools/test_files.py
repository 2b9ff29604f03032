import os
import sys

import pytest

from sayso.guard import Done, Failed, Refused, Tier
from tests.support.guarded import NOBODY, fill, tree


def test_text_in_an_older_encoding_is_named_as_such(root, call):
    (root / "a.txt").write_bytes("Привет".encode("cp1251"))
    assert "not UTF-8" in call("files", action="read", path=root / "a.txt").message


def test_list_leaves_out_protected_names(root, call):
    fill(root, ["a.txt", "sub/b", ".env"])
    outcome = call("files", NOBODY, action="list", path=root)
    assert [(entry["name"], entry["kind"]) for entry in outcome.result.facts["entries"]] == [
        ("a.txt", "file"),
        ("sub", "folder"),
    ]
    assert outcome.untrusted


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_long_file_is_read_in_pages_that_split_no_character(root, call, encoding):
    text, read, offset = "ab语🙂" * 20_000, "", 0
    (root / "a.txt").write_text(text, encoding=encoding)
    while offset is not None:
        facts = call("files", action="read", path=root / "a.txt", offset=offset).result.facts
        read, offset = read + facts["content"], facts.get("next_offset")
    assert read == text


@pytest.mark.skipif(os.name == "nt", reason="needs a named pipe")
def test_binary_files_and_pipes_are_not_read(root, call):
    fill(root, {"binary": "\0\1"})
    os.mkfifo(root / "pipe")
    assert all(isinstance(call("files", action="read", path=path), Failed) for path in root.iterdir())


def test_write_keeps_a_files_privacy_and_makes_folders(root, call):
    (fill(root, ["diary"]) / "diary").chmod(0o600)
    mode = (root / "diary").stat().st_mode
    call("files", action="write", path=root / "diary", content="new")
    call("files", action="write", path=root / "x/y/z", content="")
    assert tree(root) == {"diary": "new", "x": None, "x/y": None, "x/y/z": ""}
    assert (root / "diary").stat().st_mode == mode


def test_trashing_a_link_leaves_its_target(root, call):
    (fill(root, ["folder/a"]) / "link").symlink_to("folder")
    call("files", action="trash", path=root / "link")
    assert tree(root) == {"folder": None, "folder/a": "folder/a"}


def test_a_link_is_not_moved_onto_its_own_target(root, call):
    (root / "link").symlink_to(fill(root, ["a"]) / "a")
    assert "is a link to" in call("files", action="move", path=root / "link", destination=root / "a").message
    assert (root / "a").read_text() == "a"


def test_a_rename_that_changes_only_case(root, guard, call):
    fill(root, ["a.txt"])
    call("files", action="move", path=root / "a.txt", destination=root / "A.txt")
    assert tree(root) == {"A.txt": "a.txt"}
    guard.undo()
    assert tree(root) == {"a.txt": "a.txt"}


@pytest.mark.skipif(sys.platform != "linux", reason="stands in for xdg-open")
def test_open_opens_only_documents(root, guard, call, monkeypatch):
    opener = fill(root.parent / "stand-in", {"xdg-open": '#!/bin/sh\necho "$1" > "$0.log"'}) / "xdg-open"
    opener.chmod(0o755)
    monkeypatch.setenv("PATH", str(opener.parent))
    fill(root, {"a.pdf": "%PDF", "a.sh": "", "a.desktop": "", "a.html": "", "script.txt": "#!/bin/sh", "A.app/x": ""})
    for name in ("a.sh", "a.desktop", "a.html", "script.txt", "A.app"):
        assert isinstance(call("files", action="open", path=root / name), Refused)
    waiting = call("files", NOBODY, action="open", path=root / "a.pdf")
    assert waiting.plan.tier is Tier.UNDOABLE
    assert isinstance(guard.settle(waiting, True, NOBODY), Done)
    assert opener.with_suffix(".log").read_text() == f"{root}/a.pdf\n"


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux has names that are not Unicode")
def test_a_name_that_is_not_utf_8_can_be_given_back_as_it_was_listed(root, call):
    fill(root, {"caf\udce9.txt": "menu"})
    [entry] = call("files", action="list", path=root).record()["result"]["entries"]
    assert call("files", action="read", path=root / entry["name"]).result.text == "menu"


def test_a_folders_name_is_not_written_as_a_file(root, call):
    assert "names a folder" in call("files", action="write", path=f"{root}/new/", content="").message


@pytest.mark.skipif(os.name == "nt", reason="Windows has no FIFOs")
@pytest.mark.parametrize(("tool", "more"), [("files", {"action": "read"}), ("transcode_media", {})])
def test_a_pipe_is_refused_in_plain_words(root, call, tool, more):
    os.mkfifo(pipe := root / "a.mp4")
    outcome = call(tool, NOBODY, path=pipe, **more)
    assert isinstance(outcome, Failed) and outcome.message.startswith(str(pipe))
