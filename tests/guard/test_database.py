import multiprocessing
import os
import stat
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from sayso.app.guard import open_guard
from sayso.core.errors import SaysoError
from sayso.guard import Done
from sayso.store import database
from tests.support.guarded import fill


def open_each(homes, barrier):
    for home in homes:
        os.environ["SAYSO_HOME"] = str(home)
        barrier.wait(timeout=30)
        database.connect().close()


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_processes_open_a_fresh_database_at_once(tmp_path):
    forking = multiprocessing.get_context("fork")
    arguments = ([tmp_path / str(number) for number in range(25)], forking.Barrier(4))
    processes = [forking.Process(target=open_each, args=arguments) for _ in range(4)]
    for process in processes:
        process.start()
    for process in processes:
        process.join()
    assert [process.exitcode for process in processes] == [0] * 4


@pytest.mark.skipif(os.name == "nt", reason="Windows has no modes")
def test_the_database_is_private(home):
    guard = open_guard()
    guard.audit.begin("test", "anything")
    assert [stat.S_IMODE(path.stat().st_mode) for path in home.glob("sayso.db*")] == [0o600] * 3


def test_a_damaged_database_is_named_and_kept(home):
    (home / "sayso.db").write_text("not a database" * 100)
    with pytest.raises(SaysoError, match="left as it is"):
        database.connect()
    assert (home / "sayso.db").read_text() == "not a database" * 100


def decisions(connection):
    return [row[0] for row in connection.execute("SELECT decision FROM events WHERE action = 'get_time' ORDER BY id")]


def test_a_lock_holds_up_changes_and_no_tool_that_reads(call, root):
    fill(root, ["a.pdf"])
    with closing(database.connect()) as other, ThreadPoolExecutor() as threads:
        with database.transaction(other):
            change = threads.submit(call, "organize_files", path=root)
            assert isinstance(threads.submit(call, "get_time").result(timeout=20), Done)
            assert not change.done() and (root / "a.pdf").exists()
        assert isinstance(change.result(), Done)
        assert decisions(other) == ["called", "done"]


def test_the_audit_catches_up_by_itself(call):
    with closing(database.connect()) as other:
        with database.transaction(other):
            call("get_time")
        deadline = time.monotonic() + 20
        while decisions(other) != ["called", "done"]:
            assert time.monotonic() < deadline
            time.sleep(0.02)


def test_a_command_answers_at_once_and_records_when_the_lock_ends():
    words = [sys.executable, "-m", "sayso", "run", "get_time", "--json"]
    with closing(database.connect()) as other:
        other.execute("BEGIN IMMEDIATE")
        with subprocess.Popen(words, stdout=subprocess.PIPE, text=True) as sayso:
            assert '"ok": true' in sayso.stdout.readline()
            other.rollback()
        assert (sayso.returncode, decisions(other)) == (0, ["called", "done"])
