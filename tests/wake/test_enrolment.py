import sys

import numpy as np
import pytest
import soundfile
import soxr

from sayso.app import wake
from sayso.core.clock import RATE
from sayso.core.errors import SaysoError
from sayso.ear.wake import takes
from sayso.ear.wake.spotter import wakes_in
from tests.support import needs
from tests.support.spoken import ENGLISH, recogniser, recording, silence, speech
from tests.support.woken import jarvis, three_takes, word


def test_enrol_and_test_from_files_as_people_save_them(sayso, tmp_path):
    assert "sayso wake enroll" in sayso("wake", "test", "any.wav", status=1).stderr
    paths = [tmp_path / name for name in ("a.wav", "b.mp3", "c.flac")]
    for number, (path, rate, gain) in enumerate(zip(paths, (48_000, 44_100, 8_000), (0.03, 1, 1), strict=True)):
        sound = gain * soxr.resample(recording(f"wake/computer-one-speaker/computer-{number:02}.flac"), RATE, rate)
        soundfile.write(path, np.stack([sound, sound], axis=1), rate)
    sayso("wake", "enroll", *paths[:2], status=2)
    sayso("wake", "enroll", *paths)
    assert sys.platform == "win32" or takes.file().stat().st_mode & 0o777 == 0o600
    others = [
        needs.shared(f"data/wake/{name}") for name in ("computer-one-speaker/computer-09.flac", "jarvis/jarvis-00.flac")
    ]
    done = sayso("wake", "test", others[0], tmp_path / "missing.wav", others[1], "--json", status=1)
    assert [(line["file"], line["woke"]) for line in done.lines] == [(str(others[0]), 1), (str(others[1]), 0)]
    assert "missing.wav" in done.stderr


def test_a_word_said_again_within_the_refractory_time_counts_once():
    assert len(wakes_in([jarvis(10), silence(0.3), jarvis(11), silence(2), jarvis(12)], word())[0]) == 2


def test_a_quiet_room_never_runs_the_encoder(monkeypatch):
    monkeypatch.setattr(word(), "match", lambda _: pytest.fail("it looked"))
    assert wakes_in([recording("noise/room-tone-1.flac")[: 20 * RATE]], word()) == ([], 0)


def test_a_take_of_another_word_is_named_and_the_old_word_stays():
    takes.store(three_takes())
    odd = takes.cut(recording("wake/android-one-speaker/android-00.flac"), "odd")
    with pytest.raises(SaysoError, match="in odd does not"):
        wake.enrol({"a": three_takes()[0], "odd": odd, "c": three_takes()[2]}, wake.hearing(ENGLISH, recogniser()))
    assert all(map(np.array_equal, takes.load(), three_takes()))


def test_a_faint_take_that_was_cut_short_is_accepted():
    paths = [needs.shared(f"data/wake/computer-one-speaker/computer-{number:02}.flac") for number in range(3)]
    wake.enrol({path.name: wake.take_from(path) for path in paths}, wake.hearing(ENGLISH, recogniser()))
    assert len(takes.load()) == 3


def test_what_is_no_take_is_refused():
    with pytest.raises(SaysoError, match="no speech in it"):
        takes.cut(silence(2), "it")
    with pytest.raises(SaysoError, match="wake word alone"):
        takes.cut(speech("This is a whole long sentence and it goes on for much longer than any word."), "it")


def test_a_damaged_or_newer_file_says_what_to_do():
    takes.file().write_bytes(b"PK\x03\x04")
    with pytest.raises(takes.NoWakeWord, match="damaged"):
        takes.load()
    np.savez(takes.file(), format=takes.FORMAT + 1)
    with pytest.raises(takes.NoWakeWord, match="newer"):
        takes.load()
