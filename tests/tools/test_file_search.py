import json
import os
import stat
import subprocess
import sys
from pathlib import Path

import pytest

from sayso.guard import Done, Failed, Refused
from sayso.tools import _names, file_search
from sayso.tools.file_search import indexes
from tests.support import needs
from tests.support.guarded import fill


@pytest.fixture
def found(call, root):
    def found(query, **arguments):
        outcome = call("file_search", query=query, **arguments)
        assert isinstance(outcome, Done) and outcome.untrusted, outcome.message
        return [Path(hit["path"]).relative_to(root).as_posix() for hit in outcome.result.facts["hits"]]

    return found


@pytest.mark.parametrize(
    ("query", "name"),
    [
        ("return tax", "Tax_Return-2025.PDF"),
        ("invoices .pdf", "invoice 7.pdf"),
        ("resume", "Re\u0301sume\u0301.docx"),
        ("договора", "ДОГОВОР аренды.docx"),
        ("合同", "租房合同.docx"),
        ("img_*.jpg", "IMG_[1].jpg"),
        ("--help", "--help.txt"),
        ("caf", os.fsdecode(b"caf\xe9.txt")),
    ],
)
def test_names_as_people_say_them(found, root, query, name):
    fill(root, [f"a/b/{name}", "invoice 8.txt", "IMG_2.jpg.part", "tax.txt", "return.txt"])
    assert found(query) == [f"a/b/{name}"]


def test_the_closest_come_first_then_the_newest(found, call, root):
    names = ["budget.xlsx", "budget 2026.xlsx", "budget 2025.xlsx", "budgeting.txt"]
    fill(root, names)
    for name, time in zip(names, (1, 3, 2, 4), strict=True):
        os.utime(root / name, (time, time))
    assert found("budget") == names
    assert call("file_search", query="budget", top=2).result.facts["more"]


def test_bad_input(call, found, root):
    assert found("nothing") == []
    assert call("file_search", query=" ").exit_status == 2
    assert "does not exist" in call("file_search", query="a", path=root / "gone").message
    assert isinstance(call("file_search", query="a", path="~/.ssh"), Refused)


def test_kept_names_never_hide_a_change(found, root, home, monkeypatch):
    monkeypatch.setattr(_names, "SETTLED_NS", -(10**9))
    fill(root, ["a/b/old plan.txt", "c/other.txt", "d/quiet.txt"])
    assert found("plan") == ["a/b/old plan.txt"]
    listed, listing = [], _names._listing
    monkeypatch.setattr(_names, "_listing", lambda folder: listed.append(folder) or listing(folder))
    assert (found("other"), listed) == (["c/other.txt"], [str(root / "c")])

    (root / "a").rename(root / "z")
    fill(root, ["c/new/plan.txt"])
    assert found("plan") == ["c/new/plan.txt", "z/b/old plan.txt"]
    [kept] = home.glob("file-names*")
    assert stat.S_IMODE(kept.stat().st_mode) == 0o600
    kept.write_text("damaged" * 100)
    assert found("quiet") == ["d/quiet.txt"]


def test_a_stale_plocate_index_gives_no_wrong_answer(found, call, root, tmp_path, monkeypatch):
    hidden = [".ssh/plan", "plan.pem", ".git/plan", "node_modules/plan", "../../outside/plan"]
    fill(root, ["kept plan", "deleted plan", "swapped/plan", *hidden])
    database = tmp_path / "plocate.db"
    options = ["-l", "0", "--prunepaths", "", "--prunefs", "", "--prune-bind-mounts", "no"]
    subprocess.run([needs.program("updatedb"), "-U", root.parents[1], "-o", database, *options], check=True)
    monkeypatch.setenv("LOCATE_PATH", str(database))
    (root / "deleted plan").unlink()
    (root / "swapped").rename(root / ".swapped")
    (root / "swapped").symlink_to(".ssh")
    fill(root, ["new plan"])
    assert sorted(found("plan")) == ["kept plan", "new plan"]

    monkeypatch.setattr(file_search, "WALK_S", 0)
    monkeypatch.setattr(file_search, "WALK_AFTER_INDEX_S", 0)
    assert found("plan") == ["kept plan"]
    assert call("file_search", query="plan").result.facts["more"]
    assert isinstance(call("file_search", query="new"), Failed)


@pytest.mark.parametrize(
    ("system", "program", "line", "ending"),
    [("win32", "es.exe", '"{}"', ["-search*", "export", "csv"]), ("darwin", "mdfind", "{}", ["-name", "export"])],
)
def test_other_systems_get_only_words(found, root, tmp_path, monkeypatch, system, program, line, ending):
    path, record = fill(root, ["a, -export-csv"]) / "a, -export-csv", tmp_path / "arguments"
    script = f"import json, sys; json.dump(sys.argv, open({str(record)!r}, 'w')); print({line.format(path)!r})"
    (fill(tmp_path, {f"bin/{program}": f"#!{sys.executable}\n{script}"}) / "bin" / program).chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    monkeypatch.setattr(indexes, "SYSTEM", system)
    monkeypatch.setattr(file_search, "WALK_AFTER_INDEX_S", 0)
    assert found("-export-csv") == ["a, -export-csv"]
    assert json.loads(record.read_text())[-len(ending) :] == ending
