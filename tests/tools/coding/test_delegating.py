import json
import os
import shutil
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import psutil
import pytest

from sayso.core.language import language
from sayso.guard import Done, Failed, Refused, Stopped, Tier
from sayso.mind.wording import word_outcome
from sayso.tools import _scratch
from tests.support.delegating import EXECUTE, committed, git, use_script
from tests.support.guarded import NOBODY, files_in, fill, tree


def scratch():
    return list(Path(_scratch.area()).glob("*"))


def test_the_plan_is_read_back_with_its_check_and_nothing_runs(delegate):
    waiting = delegate("echo new > app.py", caller=NOBODY, verify_command="make test")
    assert waiting.plan.tier is Tier.IRREVERSIBLE and not waiting.follow_up and not scratch()
    assert "Fix it" in waiting.message and "`make test`" in waiting.message and "project" in waiting.message


def test_a_finished_change_is_spoken_with_its_size_and_check(delegate):
    checked, unchecked = delegate("touch x y", verify_command="true"), delegate("touch x")
    assert "has finished. It changed 2 files. The check passed." in word_outcome(checked, language("en"))
    assert "It changed 1 file. No check was run." in word_outcome(unchecked, language("en"))
    assert "Изменены 2 файла. Проверка пройдена." in word_outcome(checked, language("ru"))
    assert "修改了2个文件。检查通过了。" in word_outcome(checked, language("zh"))


def test_the_read_back_shows_the_goal_once_and_the_check_as_typed(delegate):
    text = word_outcome(delegate("true", caller=NOBODY, verify_command="pytest -q"), language("en"))
    assert text.count("Fix it") == 1 and "`pytest -q`" in text


def test_preview_approval_and_undo_name_the_repository_and_its_files(repository, monkeypatch, sayso):
    use_script(monkeypatch, "echo new > app.py; echo new > added; rm notes")
    params = json.dumps({"goal": "Fix it", "working_dir": str(repository)})
    preview = sayso("run", "delegate_coding", "--execute", "--params", params).stdout
    files = f"3 files in {repository}: added, app.py, notes."
    assert preview.startswith(f"  trash {repository}/notes\n  add {repository}/added\n  change {repository}/app.py\n")
    assert files in preview and _scratch.area() not in preview
    run = sayso("approve", "--json").lines[0]["run"]
    assert sayso("approve", run).stdout.startswith(f"Applied script's change to {files}")
    undone = sayso("undo").stdout
    assert undone.startswith(
        f"  put back {repository}/app.py\n  removed {repository}/added\n  put back {repository}/no"
    )
    assert "3 changes reversed" in undone


@pytest.mark.skipif(os.name == "nt", reason="Windows removes no folder that is in use")
def test_a_named_repository_needs_no_working_folder(delegate, root, monkeypatch):
    monkeypatch.chdir(gone := fill(root / "gone", ["a"]))
    shutil.rmtree(gone)
    assert delegate("touch x").plan.facts["files"] == ["x"]


def test_the_copy_has_uncommitted_work_and_history_but_nothing_ignored(delegate, either_way):
    said = delegate("cat notes staged draft; ls; git log --format=%s; git branch; touch x").plan.facts["said"]
    assert said.startswith("edited\nstaged\nuntracked\n") and said.endswith("First commit\n* main")
    assert "build.log" not in said


def test_ignore_rules_hold_inside_untracked_folders(delegate, repository, either_way):
    fill(repository, ["new/a.py", "new/a.log", "new/node_modules/b", "env/pyvenv.cfg", "only/ignored.log"])
    fill(repository, {"env/.gitignore": "*\n"})
    facts = delegate(
        "find new env -type f | sort; mkdir only; touch only/new new/node_modules/c env/d x || true"
    ).plan.facts
    assert facts["said"].split() == ["env/.gitignore", "env/pyvenv.cfg", "new/a.py", "new/node_modules/b"]
    assert facts["files"] == ["only/new", "x"]


def test_rolling_back_leaves_the_branch_index_files_and_later_edits(delegate, repository, either_way):
    before = tree(repository)
    waiting = delegate(
        "git checkout -qb other; git reset -q --hard; git clean -qfd; echo x > x; git add x; git commit -qm x"
    )
    assert waiting.follow_up and tree(repository) == before
    fill(repository, {"app.py": "later\n"})
    assert isinstance(delegate.guard.settle(waiting, False, NOBODY), Refused)
    assert tree(repository) == before | {"app.py": "later\n"} and not scratch()


def test_an_approved_change_is_applied_and_can_be_undone(delegate, repository, either_way):
    before = tree(repository)
    script = """echo new > app.py; chmod +x app.py; rm -r lib draft; echo file > lib; mkdir -p draft/a __pycache__
        printf '\\0\\1' > draft/a/binary; ln -s app.py link; touch notes new.log __pycache__/app.pyc"""
    waiting = delegate(script, verify_command="grep -q new app.py && touch coverage")
    assert "-old\n+new\n" in waiting.plan.detail and "new mode 100755" in waiting.plan.detail
    assert isinstance(delegate.guard.settle(waiting, True, NOBODY), Done) and not scratch()
    changed = {"app.py": "new\n", "lib": "file\n", "draft": None, "draft/a": None, "draft/a/binary": "\0\1"}
    expected = before | changed | {"link": "-> app.py"}
    del expected["lib/util.py"]
    assert tree(repository) == expected and os.access(repository / "app.py", os.X_OK)
    assert not delegate.guard.undo().left and tree(repository) == before


def test_a_removed_folder_keeps_what_the_agent_never_saw(delegate, repository):
    fill(repository, ["lib/old.log"])
    delegate("rm -r lib")
    delegate.guard.settle(delegate.guard.waiting()[0], True, NOBODY)
    assert list(files_in(repository / "lib")) == ["old.log"]


@pytest.mark.parametrize("name", ["app.py", "added", "lib/util.py"])
def test_a_conflict_applies_nothing_and_leaves_a_patch(delegate, repository, name):
    waiting = delegate("echo new > app.py; echo new > added; rm -r lib; echo more >> notes")
    before = tree(fill(repository, {name: "later\n"}))
    failed = delegate.guard.settle(waiting, True, NOBODY)
    assert isinstance(failed, Failed) and name.split("/")[0] in failed.message and tree(repository) == before
    git(repository, "apply", f"--exclude={name}", failed.result.facts["patch"])
    assert (repository / "notes").read_text() == "edited\nmore\n"


def test_the_patch_of_a_renamed_file_applies(delegate, repository):
    waiting = delegate("mv notes renamed; rm -r lib; echo file > lib; echo new > app.py")
    fill(repository, {"app.py": "later\n"})
    failed = delegate.guard.settle(waiting, True, NOBODY)
    git(repository, "apply", "--exclude=app.py", failed.result.facts["patch"])
    assert (repository / "lib").read_text() == "file\n"
    assert (repository / "renamed").read_text() == "edited\n" and not (repository / "notes").exists()


def test_edits_made_while_the_agent_works_are_not_taken_for_its_own(delegate, repository):
    def edit(progress):
        if "working" in progress.message:
            fill(repository, {"notes": "meanwhile\n", "app.py": "meanwhile\n"})

    waiting = delegate("sleep 0.3; echo new > app.py", caller=replace(EXECUTE, progress=edit))
    assert waiting.plan.facts["files"] == ["app.py"] and "-old\n+new\n" in waiting.plan.detail
    assert isinstance(delegate.guard.settle(waiting, True, NOBODY), Failed)
    assert (repository / "app.py").read_text() == "meanwhile\n"


def test_two_at_once_do_not_clobber_each_other(delegate, repository, monkeypatch):
    use_script(monkeypatch, 'sleep 0.2; echo "$1" > "${1%-*}"')
    with ThreadPoolExecutor() as pool:
        waiting = list(pool.map(lambda goal: delegate(goal=goal), ["a-1", "b-2", "a-3"]))
    assert [type(delegate.guard.settle(each, True, NOBODY)) for each in waiting] == [Done, Done, Failed]
    assert [(repository / name).read_text() for name in "ab"] == ["a-1\n", "b-2\n"]


def test_a_worktree_a_submodule_and_a_subfolder(delegate, repository, root):
    git(repository, "worktree", "add", "-q", "-b", "topic", root / "topic")
    committed(root / "topic/lib/inner", {"inner.py": "old\n", ".gitignore": "*.out\n", "a.out": ""})
    waiting = delegate(
        "git branch --show-current; ls inner; echo new > inner/inner.py", working_dir=f"{root}/topic/lib"
    )
    assert waiting.plan.facts["said"] == "topic\ninner.py"
    delegate.guard.settle(waiting, True, NOBODY)
    assert (root / "topic/lib/inner/inner.py").read_text() == "new\n"


def test_odd_names_line_ends_large_files_and_no_commit_yet(delegate, root):
    name = os.fsdecode(b":caf\xe9 *\n.txt")
    folder = fill(root / "new", {name: "\ufeffa\r\n", "large": "x" * 2**21, "same": "y" * 2**21})
    git(folder, "init", "-q")
    waiting = delegate("printf 'b\\r\\n' | tee -a :caf* :new large", working_dir=str(folder))
    assert waiting.plan.facts["files"] == [name, ":new", "large"] and json.dumps(waiting.record())
    delegate.guard.settle(waiting, True, NOBODY)
    assert files_in(folder)[name] == "\ufeffa\r\nb\r\n"


def test_an_agent_cannot_hide_a_change_from_the_diff(delegate):
    waiting = delegate("echo '* -diff' > .gitattributes; echo app.py >> .gitignore; echo new > app.py")
    assert "-old\n+new\n" in waiting.plan.detail


@pytest.mark.parametrize(
    ("script", "check", "reason"),
    [
        ("touch app.py new.log", None, "changed nothing"),
        ("echo new > app.py; echo broke >&2; exit 3", None, "failed: broke"),
        ("echo new > app.py; echo 'Error: 401 Unauthorized'; exit 1", None, "not logged in"),
        ("echo new > app.py; sleep 60", None, "timed out"),
        ("echo new > app.py", "sleep 60", "ended after"),
        ("echo new > app.py", "seq 100000; echo wrong >&2; exit 4", "failed with status 4"),
    ],
)
def test_bad_work_is_dropped(delegate, repository, monkeypatch, script, check, reason):
    if "sleep" in f"{script} {check}":
        monkeypatch.setenv("SAYSO_CODING__VERIFY_TIMEOUT_S" if check else "SAYSO_CODING__TIMEOUT_S", "0.3")
    before = tree(repository)
    failed = delegate(script, verify_command=check)
    assert failed.exit_status == 1 and reason in failed.message
    assert tree(repository) == before and not delegate.guard.waiting()
    assert bool(scratch()) == ("unfinished work" in failed.message) == ("; " in script)
    assert "seq" not in str(check) or failed.result.text.endswith("100000\nwrong")


def test_cancelling_ends_the_agent_and_removes_the_copy(delegate, either_way):
    cancel = threading.Event()
    caller = replace(EXECUTE, cancel=cancel, progress=lambda step: "working" in step.message and cancel.set())
    assert isinstance(delegate("sleep 61 & wait", caller=caller), Stopped) and not scratch()
    time.sleep(0.1)
    assert ["sleep", "61"] not in [process.info["cmdline"] for process in psutil.process_iter(["cmdline"])]


def test_copies_that_nobody_wants_are_swept(repository):
    fill(_scratch.area(), ["pid-99999999-a/file", "until-1-a/file", "until-99999999999-a/file"])
    with _scratch.temporary():
        assert len(scratch()) == 2


@pytest.mark.parametrize("command", [["sh", "-c", 'printf %s "{goal}" > got'], ["sh", "-c", "cat > got"]])
def test_the_goal_stays_text(delegate, monkeypatch, command):
    goal = "--help; touch oops \"$(touch oops)\" {goal} 'é'"
    monkeypatch.setenv("SAYSO_CODING__AGENTS__OWN__COMMAND", json.dumps(command))
    waiting = delegate(goal=goal)
    assert waiting.plan.facts["files"] == ["got"] and f"+{goal}\n" in waiting.plan.detail


def test_the_usual_folder(delegate, repository, root, monkeypatch):
    monkeypatch.chdir(root)
    assert "set coding.folder" in delegate("true", working_dir=None).message
    monkeypatch.setenv("SAYSO_CODING__FOLDER", str(other := committed(root / "other", ["a"])))
    assert delegate(caller=NOBODY, working_dir=None).plan.folder == str(other)
    monkeypatch.chdir(repository / "lib")
    assert delegate(caller=NOBODY, working_dir=None).plan.folder == str(repository)
    if os.name != "nt":
        shutil.rmtree(repository / "lib")
        assert delegate(caller=NOBODY, working_dir=None).plan.folder == str(other)


def test_bad_requests_name_the_fix(delegate, root, monkeypatch):
    assert "git init" in delegate("true", working_dir=str(root)).message
    assert "writable_roots" in delegate(working_dir=str(committed(root.parent / "elsewhere", ["a"]))).message
    assert "empty" in delegate(goal=" ").message
    assert "coding.agents.aider.command" in delegate(cli="aider").message
    monkeypatch.setattr(shutil, "which", lambda *_, **__: None)
    assert "npm install -g @openai/codex" in delegate(cli="Codex").message
    assert "No coding agent is installed" in delegate().message


def test_from_the_command_line(sayso, repository, monkeypatch):
    use_script(monkeypatch, "echo new > app.py")
    params = json.dumps({"goal": "Fix it", "working_dir": str(repository)})
    (line,) = sayso("run", "delegate_coding", "--params", params, "--execute", "--json").lines
    assert line["waiting"] and line["result"]["cost"] == "unmeasured" and "+new" in line["result"]["detail"]
    assert line["run"] in sayso("approve").stdout
    sayso("approve", line["run"])
    assert (repository / "app.py").read_text() == "new\n"
    sayso("undo")
    assert (repository / "app.py").read_text() == "old\n"


def test_new_files_that_git_ignores_are_named(delegate):
    assert "1 file that git ignores: new.log." in delegate("touch x new.log").message


def test_an_agent_that_fails_leaves_its_work_as_a_patch(delegate, repository):
    failed = delegate("echo new > app.py; exit 1")
    assert isinstance(failed, Failed) and (repository / "app.py").read_text() == "old\n"
    git(repository, "apply", failed.message.rpartition(" is in ")[2])
    assert (repository / "app.py").read_text() == "new\n"
