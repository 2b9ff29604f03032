"""A full disk or a locked database delays turns, and loses none."""

import json
import subprocess
import sys
import time
from contextlib import closing, contextmanager

import pytest

from sayso.app.guard import open_guard
from sayso.guard import Caller
from sayso.memory import outbox
from sayso.store import database
from tests.support.small_disk import SmallDisk

# Keeps each line as an exchange, and prints the notice and how much is left to embed.
TALKER = """
import json, sys
from sayso import config
from sayso.memory.long_term import open_memory
memory = open_memory(config.load())
memory.warm_up()
with memory.indexing():
    for line in sys.stdin:
        notice = memory.keep_exchange(line.strip(), "Yes.") if line.strip() else ""
        print(json.dumps([notice, memory.archive.count(), memory.meanings.backlog()]), flush=True)
"""


@pytest.fixture
def disk(monkeypatch):
    with SmallDisk() as disk:
        monkeypatch.setenv("SAYSO_HOME", str(disk.inside))
        yield disk


@contextmanager
def talking(disk):
    """The process is killed at the end."""
    command, pipe = [*disk.enter, sys.executable, "-c", TALKER], subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe, text=True) as talker:

        def say(text):
            print(text, file=talker.stdin, flush=True)
            return json.loads(talker.stdout.readline())

        try:
            yield say
        finally:
            talker.kill()
        assert talker.stderr.read() == ""


def said_by_user(disk):
    exported = subprocess.check_output([*disk.enter, sys.executable, "-m", "sayso", "memory", "export"])
    return [json.loads(line)["text"] for line in exported.splitlines()][::2]


def test_a_full_disk_is_told_once_and_all_is_stored_and_indexed_when_there_is_room(disk):
    with talking(disk) as say:
        assert say("before")[0] == ""
        disk.fill()
        first, *later = (say(f"during {number}")[0] for number in range(5))
        assert "is full" in first and not any(later)
        time.sleep(1.2)  # the indexer meets the full disk too
        disk.free()
        deadline = time.monotonic() + 20
        while say("") != ["", 12, 0]:
            assert time.monotonic() < deadline
            time.sleep(0.1)
    assert said_by_user(disk) == ["before", *(f"during {number}" for number in range(5))]
    assert not list(disk.outside.glob("*.jsonl"))


def test_turns_outlive_a_sayso_that_is_killed_while_the_disk_is_full(disk):
    with talking(disk) as say:
        say("before")
        disk.fill()
        assert say("Привет")[0] and not say("long " * 5000 + "one")[0]
    disk.free()
    assert said_by_user(disk) == ["before", "Привет", "long " * 5000 + "one"]


def test_what_waited_for_a_locked_database_can_be_forgotten(request, monkeypatch, home):
    monkeypatch.setattr(outbox, "PATIENCE_S", 0.01)
    memory, guard = request.getfixturevalue("memory"), open_guard()
    with closing(database.connect()) as other, database.transaction(other):
        assert "locked" in memory.keep_exchange("I like tea.", "Half a pair: \ud800")
        assert memory.keep_line("them", "Zorblax is secret.", "Planning") == ""
        assert memory.for_prompt("What do I like?") == ""
    guard.call("forget", {"about": "zorblax"}, Caller("cli", lambda _: True))
    assert [turn.text for turn in memory.archive.everything()] == ["I like tea.", "Half a pair: ?"]
    assert not any(b"Zorblax" in path.read_bytes() for path in home.iterdir() if path.is_file())


def test_a_torn_line_holds_up_no_other_turn(memory, home):
    whole = json.dumps({"speaker": "user", "text": "Whole.", "time": "2026-01-01T10:00:00"}).encode()
    (home / "unstored-0.jsonl").write_bytes(whole[:20] + b"\0\xff\n" + whole + b"\n" + whole[:20])
    assert memory.keep_exchange("Later.", "") == ""
    assert [turn.text for turn in memory.archive.everything()] == ["Whole.", "Later."]
