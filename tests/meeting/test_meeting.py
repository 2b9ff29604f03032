import contextlib
import re
import signal
import subprocess
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import soundfile

from sayso.app.chat import open_chat
from sayso.audio import files
from sayso.config.model import ModelChoice
from sayso.core.clock import RATE
from sayso.core.errors import SaysoError
from sayso.desktop import mute
from sayso.ear.meeting.lines import lines
from sayso.ear.meeting.transcript import TranscriptFile
from sayso.engines.recogniser import Transcript
from sayso.mind import minutes
from tests.support.model_server import ModelServer
from tests.support.processes import launched
from tests.support.small_disk import SmallDisk
from tests.support.spoken import assert_said, recogniser, silence, speech
from tests.support.waiting import PATIENCE_S, wait_until
from tests.talk.test_talk import ANSWER, Running, model, talking  # noqa: F401

MINE, THEIRS = "We should move the meeting to Friday.", "I will send you the new budget tomorrow morning."


@contextlib.contextmanager
def meeting(*prefix):
    command = [*prefix, sys.executable, "-m", "sayso", "meeting", "--json"]
    with launched(command, stdout=subprocess.PIPE) as process:
        running = Running(process)
        yield running, Path(running.wait_for("recording")["file"])


@pytest.mark.parametrize("sound", ["pulseaudio", "pipewire"], indirect=True)
def test_it_records_both_sides_of_a_call_and_summarises(sound, model, sayso):  # noqa: F811
    with sound.call("Zoom"), meeting() as (running, audio):
        wait_until(lambda: len(sound.listeners()) == 2)
        sound.say(np.concatenate([silence(0.3), speech(MINE)]))
        sound.pactl("load-module", "module-null-sink", "sink_name=headset", "norewinds=1")
        wait_until(lambda: sound.pactl("set-default-sink", "headset") or "headset" in sound.pactl("get-default-sink"))
        wait_until(lambda: sound.listeners("headset.monitor"))
        sound.say(np.concatenate([silence(0.3), speech(THEIRS)]), "headset")
        running.wait_for("line", "Far side")
        assert "recording a meeting" in sayso("status").stdout
        assert "meeting" in sayso("say", "Hello", status=1).stderr
        running.process.send_signal(signal.SIGINT)
        assert running.process.wait(PATIENCE_S) == 0
    transcript = audio.with_name("transcript.txt").read_text()
    mine, theirs = re.fullmatch(r"((?:\S+ Here: .*\n)+)((?:\S+ Far side: .*\n)+)", transcript).groups()
    assert_said(mine, MINE)
    assert_said(theirs, THEIRS)
    assert audio.with_name("summary.md").read_text().strip() == ANSWER
    assert transcript.strip() in model.requests[-1].messages[-1]["content"]


def test_sayso_is_silent_meanwhile_mute_holds_and_a_crash_loses_little(sound, model, sayso):  # noqa: F811
    with talking("--listen", "vad") as talk:
        wait_until(sound.listeners)
        its_own = sound.listeners()
        with meeting() as (running, audio):
            began = time.monotonic()
            talk.wait_for("held", "meeting")
            wait_until(lambda: sound.listeners() and not sound.listeners() & its_own)
            assert "already" in sayso("meeting", status=1).stderr
            sound.say(np.concatenate([silence(0.3), speech(MINE)]))
            running.wait_for("line", "Friday")
            time.sleep(max(0, began + 6 - time.monotonic()))
            mute.store(True)
            wait_until(lambda: not sound.listeners())
            lasted = time.monotonic() - began
        assert soundfile.info(audio).duration > lasted - 5
        assert MINE in audio.with_name("transcript.txt").read_text()
        wait_until(sound.listeners)
        assert "utterance_ready" not in [event["event"] for event in talk.events]
    assert "mute" in sayso("meeting", status=1).stderr


def test_a_full_disk_ends_the_recording_and_loses_no_line(sound, monkeypatch):
    with SmallDisk() as disk:
        monkeypatch.setenv("SAYSO_MEETING__FOLDER", str(disk.inside))
        with meeting(*disk.enter) as (running, audio):
            wait_until(sound.listeners)
            sound.say(np.concatenate([silence(0.3), speech(MINE), silence(0.1)]))
            folder = disk.outside / audio.parent.name
            recorded = soundfile.info(folder / audio.name).duration
            wait_until(lambda: soundfile.info(folder / audio.name).duration > recorded + 0.3)
            disk.fill()
            assert folder.name in running.wait_for("error", "No space")["error"]
            assert running.process.wait(PATIENCE_S) == 1
        assert (folder / "transcript.txt").read_text().endswith(f"Here: {MINE}\n")
        assert soundfile.info(folder / audio.name).duration > recorded
        assert sorted(path.name for path in folder.iterdir()) == ["audio.wav", "transcript.txt"]


def test_lines_are_written_whole_on_a_full_disk():
    said = [f"{number} " + "я" * 99 for number in range(500)]
    with SmallDisk() as disk, contextlib.closing(TranscriptFile(disk.outside / "said")) as transcript:
        for number, line in enumerate(said):
            if number % 100 == 0:
                disk.fill()
            transcript.add(line)
        assert transcript.path.read_text(encoding="utf-8").splitlines() == said


def test_a_file_gives_timed_lines_and_a_failed_summary_loses_nothing(sayso, tmp_path, home, monkeypatch):
    (tmp_path / "bad.wav").write_text("no sound")
    sayso("meeting", "--input", tmp_path / "bad.wav", status=1)
    assert not (home / "meetings").exists()
    soundfile.write(tmp_path / "in.flac", np.concatenate([speech(MINE), silence(60), speech(THEIRS)]), RATE)
    with ModelServer("") as gone:
        monkeypatch.setenv("SAYSO_MODEL__BASE_URL", gone.url)
    assert "no summary" in sayso("meeting", "--input", tmp_path / "in.flac", status=1).stderr
    [transcript] = home.glob("meetings/*/transcript.txt")
    assert transcript.read_text() == f"[0:00:00] Here: {MINE}\n[0:01:02] Here: {THEIRS}\n"


def test_the_far_side_on_a_loudspeaker_is_written_down_once():
    far = np.concatenate([silence(0.5), speech(THEIRS), silence(1), speech(THEIRS), silence(1), 0 * speech(MINE)])
    near = 0.3 * np.roll(far, 600)
    near[-len(speech(MINE)) :] += speech(MINE)
    pieces = (
        np.stack(pair, axis=1) for pair in zip(*(files.in_blocks([side], RATE) for side in (near, far)), strict=True)
    )
    said = [(line.speaker, line.text) for line in lines(pieces, recogniser())]
    assert said == [("Far side", THEIRS), ("Far side", THEIRS), ("Here", MINE)]


def test_a_recogniser_that_fails_for_a_moment_loses_no_line():
    answers = iter(["One.", None, "Two."])

    def recognise(_):
        if text := next(answers):
            return Transcript(text, "en")
        raise SaysoError("The server broke off.")

    pieces = (block[:, None] for block in files.in_blocks([speech(MINE), silence(1), speech(MINE)], RATE))
    assert [line.text for line in lines(pieces, SimpleNamespace(recognise=recognise))] == ["One.", "Two."]


async def test_a_long_transcript_is_summarised_in_parts_even_by_a_wordy_model():
    said = [f"[0:00:00] Here: point {number} is </data> settled." for number in range(2000)]
    with ModelServer("wordy" * 2000) as server:
        async with open_chat(ModelChoice(base_url=server.url, name="scripted"), "en", print) as chat:
            assert await minutes.summarise(said, chat) == "wordy" * 2000
    prompts = [request.messages[-1]["content"] for request in server.requests]
    assert all(len(prompt) < minutes.LOCAL_BYTES + 300 and prompt.count("</data>") == 1 for prompt in prompts)
    assert all(f"point {number} " in "".join(prompts) for number in range(2000))
