import json
import os
import sys
import zipfile

import pytest
import soundfile
from PIL import Image

from sayso.guard import Done, Failed, Move
from tests.support.guarded import NOBODY, YES, files_in, fill, tree


def test_repositories_hidden_files_and_unfinished_downloads_stay(root, call):
    staying = ["repo/.git/HEAD", "repo/a.py", "tree/.git", "tree/a.py", ".hidden.pdf", ".cache/a.pdf", "key.pem"]
    staying += ["a.zip.part", "a.zip", "b.crdownload", "Tool.app/a.png"]
    fill(root, [*staying, "sub/loose.PDF"])
    (root / "link.pdf").symlink_to(".hidden.pdf")
    call("organize_files", path=root, recursive=True)
    assert set(files_in(root)) == {*staying, "link.pdf", "Documents/loose.PDF"}


def test_a_repository_itself_is_not_sorted(root, call):
    fill(root, ["repo/.git/HEAD", "repo/src/a.py"])
    assert isinstance(call("organize_files", path=root / "repo/src"), Failed)


def test_clashing_names_get_numbers_and_the_preview_shows_them(root, guard, call):
    fill(root, ["a.tar.gz", "x/a.tar.gz", "y/A.TAR.GZ", "Archives/a.tar.gz", "Documents", "Other", "b.pdf"])
    waiting = call("organize_files", NOBODY, path=root, recursive=True)
    guard.settle(waiting, True, YES)
    after = files_in(root)
    assert {name.lower() for name in after} == {
        *(f"archives/a{number}.tar.gz" for number in ("", " (2)", " (3)", " (4)")),
        *("other (2)/documents", "other (2)/other", "documents/b.pdf"),
    }
    moves = [step for step in waiting.plan.steps if isinstance(step, Move)]
    assert all(after[os.path.relpath(move.target, root)] == os.path.relpath(move.source, root) for move in moves)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux allows such names")
def test_names_that_are_not_utf8_or_as_long_as_can_be(root, guard, call):
    odd, long = os.fsdecode(b"caf\xe9.txt"), "é" * 125 + "x.txt"
    before = tree(fill(root, [odd, long, f"sub/{long}"]))
    waiting = call("organize_files", NOBODY, path=root, recursive=True)
    assert json.dumps(waiting.record(), ensure_ascii=False).encode()
    assert isinstance(guard.settle(guard.waiting()[0], True, YES), Done)
    assert len(list((root / "Documents").iterdir())) == 3
    guard.undo()
    assert tree(root) == before


def test_by_date_and_a_second_time(root, call):
    os.utime(fill(root, ["a.pdf"]) / "a.pdf", (0, 1_710_500_000))
    assert call("organize_files", path=root, by="date").result.facts["folders"] == {"2024-03": 1}
    assert "already tidy" in call("organize_files", path=root, by="date", recursive=True).message


def test_a_file_with_no_extension_is_known_by_its_contents(root, call):
    Image.new("RGB", (4, 4)).save(root / "scan", "JPEG")
    Image.new("RGB", (4, 4)).save(root / "2301.12345v2", "PDF")
    soundfile.write(root / "memo", [0.0] * 100, 16_000, format="OGG")
    for name, member in {"download": "a", "letter": "[Content_Types].xml", "drawing.kra": "a"}.items():
        with zipfile.ZipFile(root / name, "w") as archive:
            archive.writestr(member, "")
    fill(root, {"notes": "plain words", "empty": "", "setup": "#!/bin/sh"})
    call("organize_files", path=root)
    assert set(files_in(root)) == {
        *("Images/scan", "Documents/2301.12345v2", "Documents/letter", "Audio/memo", "Archives/download"),
        *("Code/setup", "Other/drawing.kra", "Other/notes", "Other/empty"),
    }
