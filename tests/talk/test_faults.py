"""`sayso talk` as a whole process, with what it depends on breaking. The soak does more, by voice."""

import contextlib
import os
import shutil
import signal

import pytest

from benchmarks.soak import ledger
from benchmarks.soak.subject import Subject
from tests.support.model_server import ModelServer, Reply
from tests.support.small_disk import SmallDisk
from tests.support.waiting import PATIENCE_S


@pytest.fixture
def model(monkeypatch):
    with ModelServer("He did.") as server:
        monkeypatch.setenv("SAYSO_MODEL__BASE_URL", server.url)
        yield server


@contextlib.contextmanager
def talking(folder, enter=(), **env):
    sayso = Subject(enter, os.environ | env, folder / "log")
    try:
        yield sayso
    finally:
        survivors = sayso.end(signal.SIGTERM)
    assert survivors == []
    assert "Traceback" not in sayso.errors.read_text()


def begin(sayso, text, until):
    mark = len(sayso.events)
    sayso.type(text)
    sayso.expect(until, PATIENCE_S, lambda: sayso.since(mark, until))
    return mark


def reply_since(sayso, mark):
    sayso.expect("a whole reply", PATIENCE_S, lambda: sayso.since(mark, "reply") and sayso.state == "idle")
    return sayso.since(mark, "reply")[-1]["text"]


def ask(sayso, text):
    return reply_since(sayso, begin(sayso, text, "reply"))


def test_turns_on_a_full_disk_are_answered_and_kept_even_if_it_is_full_to_the_end(model, tmp_path):
    with SmallDisk() as disk:
        home = {"SAYSO_HOME": str(disk.inside / "home")}
        with talking(tmp_path, disk.enter, **home) as first:
            ask(first, "Who wrote Hamlet?")
            first.expect("the spare file", PATIENCE_S, lambda: list(disk.outside.glob("home/*.spare")))
            disk.fill()
            assert ask(first, "Did he write Macbeth?") == "He did."
            assert ask(first, "What time is it?").startswith("It's")
            assert "is full" in str(first.since(0, "notice"))
        disk.free()
        with talking(tmp_path, disk.enter, **home) as second:
            ask(second, "Did he act?")
        for part in disk.outside.glob("home/sayso.db*"):
            shutil.copy(part, tmp_path)
    said = ledger.finished(first.events + second.events)
    assert len(said) == 8
    assert ledger.stored(tmp_path / "sayso.db") == said


def test_a_remote_model_that_dies_in_mid_reply_is_named_and_used_again_once_it_is_back(model, tmp_path):
    with talking(tmp_path) as sayso:
        model.script = [Reply("Well now", end="hang")]
        mark = begin(sayso, "Who wrote Hamlet?", "reply_text")
        model.kill()
        assert "cut off" in reply_since(sayso, mark)
        assert "can't reach" in ask(sayso, "Did he write Macbeth?")
        model.script = ["He did."]
        model.start()
        assert ask(sayso, "Did he act?") == "He did."


def test_restarts_of_the_sound_server_leave_no_thread_or_file_behind(sound, model, tmp_path):
    with talking(tmp_path) as sayso:

        def wait_for_notice(words, mark):
            sayso.expect(words, PATIENCE_S, lambda: words in str(sayso.since(mark, "notice")))

        sizes = []
        sayso.expect("the microphone", PATIENCE_S, sound.listeners)
        for _ in range(4):
            mark = len(sayso.events)
            sound.kill()
            wait_for_notice("Lost the microphone", mark)
            wait_for_notice("Lost the speaker", mark)
            sound.start()
            wait_for_notice("microphone is back", mark)
            wait_for_notice("speaker is back", mark)
            sizes.append(sayso.size())
    # A leak would add one at each restart. A pool may add one once.
    assert sizes[-1].files - sizes[0].files < 3
    assert sizes[-1].threads - sizes[0].threads < 3


def test_the_ledger_finds_a_lost_turn_among_repeats_and_accepts_joined_halves():
    hello, fine, half, rest = ("user", "Hello."), ("assistant", "Fine."), ("user", "I think."), ("user", "It is so.")
    said = [hello, fine, half, rest, fine, hello, fine]
    joined = ("user", "I think it is so.")
    assert ledger.lost(said, [hello, fine, joined, fine, hello, fine]) == []
    assert ledger.lost(said, [hello, fine, joined, fine]) == [hello, fine]
