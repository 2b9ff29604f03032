import os
import subprocess
import threading

from sayso.guard import Failed
from sayso.tools import _survey
from tests.support import needs
from tests.support.guarded import fill


def du(folder):
    return int(subprocess.check_output([needs.program("du"), "-sk", folder]).split()[0]) * 1024


def test_it_agrees_with_du_on_sparse_files_and_links(root, call):
    fill(root, {"a/big": "x" * 300_000, "b/small": "x", ".ssh/key": "x" * 500_000, "sparse": ""})
    os.link(root / "a/big", root / "a/again")
    os.truncate(root / "sparse", 10**9)
    (root / "loop").symlink_to(root)
    facts = call("disk_audit", path=root).result.facts
    assert facts["total_bytes"] == du(root)
    assert facts["largest_folders"][0]["path"] == str(root / "a")
    assert ".ssh" not in str(facts)


def test_caches_trash_and_old_files(root, call):
    fill(root.parent, {".cache/pip/wheel": "x" * 90_000, ".local/share/Trash/files/a": "x", "old": "x" * 9000})
    os.utime(root.parent / "old", (0, 0))
    facts = call("disk_audit", older_than_days=30).result.facts
    assert [place["kind"] for place in facts["caches_and_trash"]] == ["cache", "trash"]
    assert [file["path"] for file in facts["largest_files"]] == [str(root.parent / "old")]


def test_a_missing_path_is_an_error(root, call):
    assert isinstance(call("disk_audit", path=root / "missing"), Failed)


def test_a_tree_that_takes_many_rounds_and_several_cores(root, call, monkeypatch):
    monkeypatch.setattr(_survey, "FIRST_ROUND_S", 0.001)
    monkeypatch.setattr(_survey, "ROUND_S", 0.002)
    monkeypatch.setattr(threading, "active_count", lambda: 1)
    fill(root, [f"{number % 7}/{number % 200}/{number}" for number in range(4000)])
    for number in range(1, 7):
        os.link(root / "0/0/0", root / f"{number}/again")
    facts = call("disk_audit", path=root).result.facts
    assert (facts["total_bytes"], facts["files"]) == (du(root), 4006)
