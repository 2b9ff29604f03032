import multiprocessing
import os
import stat

import pytest

from sayso.app.guard import open_guard
from sayso.core.errors import SaysoError
from sayso.store import database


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
