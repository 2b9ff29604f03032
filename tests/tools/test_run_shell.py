import io
import os
import shutil
import tarfile
import tracemalloc

import pytest

from sayso.guard import Done, Failed, Refused, Tier, Waiting, sandbox
from sayso.tools.run_shell import rules
from tests.support import needs
from tests.support.guarded import NOBODY, YES, files_in, fill, guard_for, tree

pytestmark = pytest.mark.skipif(os.name == "nt", reason="needs POSIX programs")


@pytest.fixture(params=["sandbox", "no sandbox"])
def shell(request, root, call, monkeypatch):
    if request.param == "sandbox":
        needs.program("bwrap")
    else:
        monkeypatch.setattr(sandbox, "bubblewrap", lambda: None)
    return lambda command, caller=YES: call("run_shell", caller, command=command, working_dir=root)


def test_home_globs_and_options(root, shell):
    fill(root, {"a.pdf": "one\ntwo\n", "-l.pdf": "", "my notes.txt": "Two\n"})
    (root / "link").symlink_to("a.pdf")
    for command, output in {
        "ls ~/Downloads": {"a.pdf", "-l.pdf", "my notes.txt", "link"},
        "ls *.pdf": {"a.pdf", "./-l.pdf"},
        "head -1 link": {"one"},
        r"grep -ih two my\ notes.txt 'a.pdf'": {"Two", "two"},
        "find . -name '*.txt' -type f": {"./my notes.txt"},
        "grep absent a.pdf": set(),
        'echo "a | b"': {"a | b"},
    }.items():
        outcome = shell(command, NOBODY)
        assert isinstance(outcome, Done), (command, outcome)
        assert set(outcome.result.facts["stdout"].splitlines()) == output


def test_a_glob_does_not_list_a_protected_folder(root, shell):
    fill(root, [".ssh/work-key", "open/a"])
    (root / "link").symlink_to(".ssh")
    assert shell("echo .ssh/* */*").result.facts["stdout"] == ".ssh/* open/a\n"


def test_every_reader_works_in_its_sandbox(root, shell):
    fill(root, {"a": "text\n"})
    operands = {"grep": "text a", "diff": "a a", "cmp": "a a", "cut": "-c1 a", "echo": "a"}
    for program, rule in rules.READERS.items():
        if shutil.which(program, path=sandbox.TRUSTED_PATH):
            outcome = shell(f"{program} {operands.get(program, 'a' if rule.paths else '')}")
            assert (type(outcome), outcome.result.facts["stderr"]) == (Done, ""), program
    assert isinstance(shell("ls /"), Done)


def test_a_glob_of_thousands(root, shell):
    fill(root, {f"{number}.txt": "x" for number in range(3500)})
    assert shell("cat *.txt").result.facts["stdout"] == "x" * 3500


def test_what_is_refused_is_named(root, shell):
    before = files_in(fill(root, ["a", ".env.local"]))
    (root / "link").symlink_to(".env.local")
    for command, named in {
        "ls | wc": "Pipes",
        "ls > a": "Redirections",
        "ls; ls": "Chains",
        "echo $HOME": "Variables",
        'mkdir "$HOME/a"': "Variables",
        "mkdir -p x/{a,b}": "Brace lists",
        "rm [[:upper:]]*": "Named classes",
        "ls\nrm a": "Several lines",
        "/bin/ls": "bare names",
        "sh -c ls": "not an allowed",
        "tar -xf a": "not an allowed",
        "find . -exec ls {} +": "-exec",
        "find . -delete": "-delete",
        "sort -o a a": "-o",
        "sort --compress-program=sh a": "compress-program",
        "grep -f .env.local a": "-f",
        "grep -R x .": "-R",
        "date 0101": "operands",
        "cat .env.local": "protected",
        "cat .env*": "protected",
        "cat link": "protected",
        "cat /dev/null": "device",
        "cp a ~/a": "outside",
        "mv a ../a": "outside",
    }.items():
        outcome = shell(command)
        assert isinstance(outcome, Refused), command
        assert named in outcome.message
    assert files_in(root) == before | {"link": "-> .env.local"}


def test_a_recursive_grep_reads_no_protected_byte(root, shell):
    fill(root, {"a.txt": "token public", "app/.env": "token SECRET", ".ssh/key": "token SECRET"})
    outcome = shell("grep -r token")
    assert "SECRET" not in str(outcome.record())
    assert outcome.result.text == "./a.txt:token public\n" if sandbox.bubblewrap() else isinstance(outcome, Refused)


def test_huge_output_is_capped_in_flat_memory(root, shell):
    os.truncate(fill(root, ["huge"]) / "huge", 300_000_000)
    tracemalloc.start()
    outcome = shell("cat huge")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert outcome.result.facts["truncated"]
    assert peak < 20_000_000


def test_changes_are_plans_that_can_be_undone(root, guard, shell):
    before = tree(fill(root, ["a", "b", "folder/c"]))
    assert isinstance(shell("rm a", NOBODY), Waiting)
    commands = ["mv a b", "mkdir -p x/y x/z", "cp -r folder b x/y", "rm -rf folder absent"]
    assert [type(shell(command)) for command in commands] == [Done] * 4
    assert files_in(root) == {"b": "a", "x/y/b": "a", "x/y/folder/c": "folder/c"}
    for _ in commands:
        guard.undo()
    assert tree(root) == before


def test_mistaken_changes_fail_before_anything_happens(root, shell):
    before = tree(fill(root, ["a", "folder/a", "into/x"]))
    for command in ("rm folder", "mv a a", "mv folder folder/in", "mv a folder/a into", "cp a", "mkdir a", "rm ''"):
        assert isinstance(shell(command), Failed), command
    for command in ("rm -r folder/.", "mv folder/. into", "cp -r folder/. into"):
        assert "Name the folder" in shell(command).message
    assert tree(root) == before


@pytest.mark.parametrize(
    ("command", "made"),
    [
        ("cp -r folder new/", "new/x"),
        ("mv folder/ new/", "new/x"),
        ("cp -r folder/ into/", "into/folder/x"),
        ("mv a into/.", "into/a"),
        ("cp -r link/ into", "into/link/x"),
        *((command, None) for command in ("cp a new/", "mv a new/", "mv a new/.", "mv folder new/.", "mv a b/")),
        *((command, None) for command in ("mv folder a/", "mv a/ new", "rm a/", "mv link/ new", "rm -r link/")),
    ],
)
def test_a_slash_at_the_end_means_what_it_does_to_cp_and_mv(root, shell, command, made):
    (fill(root, ["a", "b", "folder/x", "into/y"]) / "link").symlink_to("folder")
    before = files_in(root)
    assert isinstance(shell(command), Done if made else Failed)
    assert files_in(root).keys() - before.keys() == ({made} if made else set())


def test_an_added_program_is_irreversible_and_stays_in_the_roots(root, monkeypatch):
    needs.program("bwrap")
    with tarfile.open(root / "a.tar", "w") as archive:
        for name in ("inside", "../outside", str(root.parent / "absolute")):
            archive.addfile(tarfile.TarInfo(name), io.BytesIO())
    guard, arguments = guard_for(root, programs=["tar"]), {"command": "tar -xPf a.tar", "working_dir": str(root)}
    waiting = guard.call("run_shell", arguments, NOBODY)
    assert waiting.plan.tier is Tier.IRREVERSIBLE
    guard.settle(waiting, True, YES)
    assert set(files_in(root.parent)) == {"Downloads/a.tar", "Downloads/inside"}
    monkeypatch.setattr(sandbox, "bubblewrap", lambda: None)
    assert isinstance(guard.call("run_shell", arguments, YES), Refused)
