"""What a released Sayso stored still opens whole.

homes/N is a home in database format N, written by a release and never edited: its config, its database as dumped by
`sqlite3 sayso.db .dump`, and the user's files and trash. Format 3 is from release 0.1.0 (commit 500b997).
"""

import json
import os
import sqlite3
import time
import tomllib
from contextlib import closing
from pathlib import Path

import pytest

from sayso import config
from sayso.app.guard import open_guard
from sayso.guard import Done
from sayso.store import database
from sayso.store.timers import Timers
from tests.support.guarded import YES, fill, tree

pytestmark = pytest.mark.skipif(os.name == "nt", reason="the homes hold POSIX paths")
HOMES = sorted(Path(__file__).with_name("homes").iterdir())
THEIR_FOLDER = "/home/you"


@pytest.fixture(params=HOMES, ids=lambda path: f"format {path.name}")
def user(request, root, monkeypatch):
    """The user's folder with that home in it, a minute after its last run."""
    user, stored = root.parent, request.param
    files = json.loads((stored / "files.json").read_bytes())
    for name, file in files.items():
        os.utime(fill(user, {name: file["text"]}) / name, ns=(0, file["modified_ns"]))
    (user / "sayso/config.toml").write_bytes((stored / "config.toml").read_bytes())
    dump = (stored / "sayso.sql").read_text(encoding="utf-8").replace(THEIR_FOLDER, str(user))
    with closing(sqlite3.connect(user / "sayso/sayso.db")) as connection:
        connection.executescript(dump.replace(THEIR_FOLDER.encode().hex(), bytes(user).hex()))
        [(then,)] = connection.execute("SELECT max(resumed) FROM runs")
    monkeypatch.setattr(time, "time", lambda: then + 60)
    monkeypatch.setenv("SAYSO_HOME", str(user / "sayso"))
    monkeypatch.delenv("SAYSO_GUARD__WRITABLE_ROOTS")
    return user


def test_the_settings_load(user):
    settings = config.load()
    assert settings.guard.writable_roots == [user / "Downloads"]
    assert (settings.model.name, settings.weather.place, settings.guard.deny) == ("qwen3", "Oslo", ["*.tax"])
    assert settings.model_fields_set >= tomllib.loads((user / "sayso/config.toml").read_text()).keys()


def test_its_runs_are_listed_and_can_be_undone(user):
    with closing(open_guard()) as guard:
        assert guard.audit.summary()["by_status"] == {"done": 5, "denied": 1, "waiting": 1}
        assert len(guard.audit.events()) == 16
        assert not guard.undo().left
        assert not guard.undo().left
    assert tree(user / "Downloads") == {"notes.txt": "first draft", "report.pdf": "report", "фото.jpg": "photo"}


def test_its_waiting_plan_can_be_approved(user):
    with closing(open_guard()) as guard:
        [waiting] = guard.waiting()
        assert isinstance(guard.settle(waiting, True, YES), Done)
    assert (user / "Downloads/list.txt").read_text() == "eggs"


def test_its_timers_are_still_set(user):
    with closing(database.connect()) as connection:
        timer, alarm = Timers(connection).all()
        assert connection.execute("PRAGMA integrity_check").fetchone()[0] == "ok"
    assert (timer.label, timer.length, alarm.at, alarm.repeat) == ("bread", 3600, "07:30", "12345")


def test_its_memories_are_found(user, sayso):
    found = sayso("memory", "search", "--top", "1", "--json", stdin="spare key\nwhat colour is my bike\n").lines
    assert [line["hits"][0]["text"] for line in found] == [
        "The spare key is under the flowerpot.",
        "My bicycle is green.",
    ]
