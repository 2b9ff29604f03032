import json
import os
import shutil
import subprocess
import sys
import time
from contextlib import closing

import pytest

from sayso.store import database
from tests.support import needs
from tests.support.guarded import files_in, fill, tree


def test_preview_approve_show_and_undo(root, sayso):
    fill(root, ["a.pdf"])
    [preview] = sayso("run", "organize_files", "--params", '{"path": "~/Downloads"}', "--json").lines
    assert (preview["ok"], preview["executed"], tree(root)) == (True, False, {"a.pdf": "a.pdf"})
    assert preview["run"] in sayso("approve").stdout
    assert sayso("approve", preview["run"], "--json").lines[0]["executed"]
    assert set(files_in(root)) == {"Documents/a.pdf"}
    [shown] = sayso("show", preview["run"], "--json").lines
    assert [event["decision"] for event in shown["events"]] == ["called", "waiting", "allowed", "done"]
    assert len(shown["changes"]) == 2
    assert sayso("undo", "--json").lines[0]["restored"] == 2
    assert tree(root) == {"a.pdf": "a.pdf"}
    assert sayso("runs", "--summary", "--json").lines[0]["by_status"] == {"undone": 1}


def test_a_name_cannot_reverse_the_text_of_a_preview(root, sayso):
    fill(root, ["\u202efdp.txt"])
    assert "/\ufffdfdp.txt" in sayso("run", "organize_files", "--params", '{"path": "~/Downloads"}').stdout


def test_windows_line_ends_are_shown_as_line_ends(root, sayso):
    fill(root, {"a": "one\r\ntwo\rthree\r\n"})
    shown = sayso("run", "files", "-p", '{"action": "read", "path": "~/Downloads/a"}').stdout
    assert shown.startswith("one\ntwo\ufffdthree\nRead ")


def test_rollback_drops_the_plan(root, guard, sayso):
    params = json.dumps({"action": "write", "path": str(root / "a"), "content": ""})
    run = sayso("run", "files", "--params", params, "--json").lines[0]["run"]
    sayso("approve", run, "--rollback")
    assert (tree(root), guard.waiting()) == ({}, [])


def test_exit_statuses(root, sayso):
    assert "no tool called" in sayso("run", "nothing", status=2).stderr
    assert "JSON" in sayso("run", "files", "--params", "{", status=2).stderr
    assert "does not exist" in sayso("run", "disk_audit", "--params", '{"path": "~/missing"}', status=1).stderr
    sayso("stop")
    assert sayso("run", "system_info", "--json", status=3).lines[0]["ok"] is False
    sayso("stop", "--clear")
    assert sayso("run", "system_info", "--json").lines[0]["result"]["memory"]["total_bytes"] > 0


def test_audit_filters_and_then_limits(call, sayso):
    for number in range(7):
        call("files", action="read", path=f"~/.ssh/key{number}")
    for _ in range(6):
        call("system_info")
    events = sayso("audit", "--denied", "--limit", "5", "--json").lines
    assert [event["detail"].split()[0][-4:] for event in events] == [f"key{number}" for number in range(2, 7)]
    found = sayso("audit", "--grep", "KEY6", "--action", "files", "--run-id", events[-1]["run"], "--json").lines
    assert [event["decision"] for event in found] == ["called", "denied"]


def test_audit_grep_ignores_case_in_any_script(guard, call):
    call("files", action="list", path="~/Фото")
    assert guard.audit.events(grep="фото")


@pytest.mark.skipif(os.name == "nt", reason="Windows has no SIGTERM")
def test_sigterm_stops_a_run_and_the_audit_says_so(root, guard):
    os.truncate(fill(root, ["huge"]) / "huge", 10**11)
    params = json.dumps({"action": "copy", "path": str(root / "huge"), "destination": str(root / "copy")})
    with subprocess.Popen([sys.executable, "-m", "sayso", "run", "files", "--execute", "-p", params]) as child:
        while child.poll() is None and not guard.audit.events(grep="By the user"):
            time.sleep(0.02)
        child.terminate()
    assert (child.returncode, guard.audit.runs(1)[0]["status"]) == (3, "stopped")
    assert not (root / "copy").exists()


def test_a_dot_env_in_the_working_folder_is_ignored(root, sayso, monkeypatch):
    monkeypatch.delenv("SAYSO_GUARD__WRITABLE_ROOTS")
    monkeypatch.chdir(fill(root.parent / "project", {".env": "SAYSO_GUARD__WRITABLE_ROOTS='[\"/\"]'", "a.pdf": ""}))
    sayso("run", "organize_files", "--params", '{"path": "."}', "--execute", status=3)


@pytest.mark.skipif(os.name == "nt", reason="Windows does not delete a folder that is in use")
def test_a_deleted_working_folder_is_named(root, sayso, monkeypatch):
    monkeypatch.chdir(gone := fill(root / "gone", ["a"]))
    shutil.rmtree(gone)
    assert "started in has been deleted" in sayso("run", "disk_audit", "-p", '{"path": "a"}', status=1).stderr
    sayso("run", "disk_audit", "-p", '{"path": "~/Downloads"}')


def files_without_privileges(**params):
    """Permissions do not bind root, until it gives up its capabilities."""
    plain = [] if os.geteuid() else [needs.program("setpriv"), "--bounding-set=-all", "--inh-caps=-all"]
    command = [*plain, sys.executable, "-m", "sayso", "run", "files", "--execute", "--json", "-p", json.dumps(params)]
    return json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=False).stdout)


@pytest.mark.skipif(os.name == "nt", reason="sets POSIX permissions")
def test_a_file_in_a_closed_folder_is_not_called_missing(root):
    fill(root / "closed", ["a"]).chmod(0o600)
    assert "Permission denied" in files_without_privileges(action="read", path="~/Downloads/closed/a")["error"]


@pytest.mark.skipif(os.name == "nt", reason="sets POSIX permissions")
def test_read_only_folders_leave_the_trash_too(root, home, call):
    fill(root / "unpacked/read-only", ["a"]).chmod(0o555)
    assert call("files", action="trash", path=root / "unpacked").undoable
    with closing(database.connect()) as connection:
        connection.execute("UPDATE runs SET resumed = 0")
    assert files_without_privileges(action="write", path="~/Downloads/b", content="")["ok"]
    assert not files_in(home / "trash")
