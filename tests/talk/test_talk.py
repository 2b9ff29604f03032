"""`sayso talk` as a whole process: real models, a real sound server, and a scripted chat model."""

import contextlib
import json
import signal
import subprocess
import threading

import numpy as np
import psutil
import pytest
import soundfile

from sayso.audio import files
from sayso.core.clock import RATE
from tests.support.model_server import ModelServer, Reply
from tests.support.processes import started
from tests.support.spoken import assert_said, silence, speech, words_in
from tests.support.waiting import PATIENCE_S, wait_until

QUESTION = "Tell me something about the ocean."
ANSWER = "The water is deep and cold, and many animals live there."


class Running:
    def __init__(self, process):
        self.process, self.events = process, []
        self._reader = threading.Thread(target=self.events.extend, args=[map(json.loads, process.stdout)], daemon=True)
        self._reader.start()

    def type(self, line):
        print(line, file=self.process.stdin, flush=True)

    def wait_for(self, event, containing="", count=1):
        def found():
            return [each for each in self.events if each["event"] == event and containing in str(each)]

        wait_until(lambda: len(found()) >= count or not self._reader.is_alive())
        assert len(found()) >= count, self.events
        return found()[-1]

    def wait_for_quiet(self):
        wait_until(lambda: self.wait_for("state")["state"] == "idle")


@contextlib.contextmanager
def talking(*options):
    with started("talk", "--json", *options, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        yield Running(process)


@pytest.fixture
def model(monkeypatch):
    with ModelServer(Reply(ANSWER, word_s=0.02)) as server:
        monkeypatch.setenv("SAYSO_MODEL__BASE_URL", server.url)
        yield server


def question():
    return np.concatenate([silence(0.3), speech(QUESTION), silence(0.3)])


def test_it_converses_through_a_sound_server_and_outlives_its_restart(sound, model, steady_voice):
    with talking("--listen", "vad") as sayso:
        wait_until(sound.listeners)
        with sound.tape() as heard:
            sound.say(question())
            turn = sayso.wait_for("utterance_ready", "ocean")
            sayso.wait_for("latency")
            sayso.wait_for_quiet()
            assert_said(words_in(heard()), ANSWER)
        assert set(turn) == {"event", "transcript", "language", "source", "started_utc", "ended_utc", "device_number"}
        assert (turn["source"], sayso.wait_for("reply")["text"]) == ("vad", ANSWER)

        sound.kill()
        sayso.wait_for("notice", "Lost the microphone")
        sound.start()
        sayso.wait_for("notice", "The microphone is back")
        sayso.wait_for("notice", "The speaker is back")
        sayso.wait_for("state", "speaking", count=2)  # it says that the sound is back
        sayso.wait_for_quiet()
        sound.say(question())
        sayso.wait_for("latency", count=2)
    assert ANSWER in [message["content"] for message in model.requests[-1].messages]


def test_push_to_talk_opens_the_microphone_only_while_it_is_pressed(sound, model):
    with talking() as sayso:
        sayso.type("/voice off")
        sayso.wait_for("notice", "are off")
        assert not sound.listeners()
        sayso.type("")
        wait_until(sound.listeners)
        sound.say(np.concatenate([question(), silence(2)]))
        assert not [event for event in sayso.events if event["event"] == "utterance_ready"]
        sayso.type("")
        assert sayso.wait_for("utterance_ready", "ocean")["source"] == "ptt"
        wait_until(lambda: not sound.listeners())
        sayso.type("/listen vad")
        wait_until(sound.listeners)


def test_a_call_closes_the_microphone_until_it_ends(sound, model):
    with talking("--listen", "vad") as sayso:
        wait_until(sound.listeners)
        own = sound.listeners()
        with sound.call("Phone"):
            sayso.wait_for("held", "Phone")
            wait_until(lambda: not own & sound.listeners())
            sayso.type("")
            sayso.wait_for("notice", "Phone")
        wait_until(sound.listeners)


def test_devices_are_listed_and_picked_by_name(sayso, sound, monkeypatch):
    assert {line["kind"] for line in sayso("devices", "--json").lines} == {"microphone", "speaker"}
    monkeypatch.setenv("SAYSO_AUDIO__SPEAKER", "no such thing")
    assert "no speaker named 'no such thing'" in sayso("say", "Hello.", status=1).stderr


def test_with_no_device_it_says_so_and_takes_typed_input(sayso, model):
    done = sayso("talk", "--json", stdin="Who wrote Hamlet?\nWas he English?\n")
    assert [line["text"] for line in done.lines if line["event"] == "reply"] == [ANSWER, ANSWER]
    assert "Type your messages" in done.stdout
    assert "ALSA" not in done.stderr


def test_piped_lines_wait_their_turn_and_a_blank_one_does_not_hold_up_the_end(sayso, sound, model):
    model.script = [Reply("He did.", delay_s=0.2)]
    lines = sayso("talk", "--json", stdin="Who wrote Hamlet?\nWas he English?\n\n").lines
    assert [line["text"] for line in lines if line["event"] == "reply"] == ["He did.", "He did."]


def test_each_press_says_that_the_microphone_does_not_open(model):
    with talking() as sayso:
        for count in (1, 2):
            sayso.type("")
            sayso.wait_for("notice", "No microphone could be opened", count)
            sayso.type("")
            sayso.wait_for("notice", "No speech was heard", count)


def test_a_failed_download_is_named_without_a_traceback(sayso, monkeypatch, tmp_path):
    for name, value in {"HF_HUB_OFFLINE": 1, "HF_HOME": tmp_path, "XDG_CACHE_HOME": tmp_path}.items():
        monkeypatch.setenv(name, str(value))
    assert "Could not download" in sayso("talk", status=1).stderr


def test_a_failing_model_is_named_and_the_conversation_goes_on(sayso, model):
    model.script = [Reply("Well now", end="drop"), Reply("It broke", status=400), ANSWER]
    lines = sayso("talk", "--json", stdin="Who wrote Hamlet?\n" * 3).lines
    cut_off, refused, fine = (line["text"] for line in lines if line["event"] == "reply")
    assert ("cut off" in cut_off, "error" in refused, fine) == (True, True, ANSWER)


def test_files_stand_in_for_devices(sayso, model, steady_voice, tmp_path):
    soundfile.write(tmp_path / "in.wav", speech(QUESTION), RATE)
    lines = sayso("talk", "--json", "--input", tmp_path / "in.wav", "--output", tmp_path / "out.wav").lines
    assert [line["event"] for line in lines if line["event"] in ("utterance_ready", "reply")] == [
        "utterance_ready",
        "reply",
    ]
    assert_said(words_in(np.concatenate(list(files.read(tmp_path / "out.wav")))), ANSWER)


def test_a_background_job_ends_on_sigterm(model, capfd):
    inherited = signal.signal(signal.SIGINT, signal.SIG_IGN)
    with talking() as sayso:
        signal.signal(signal.SIGINT, inherited)
        sayso.wait_for("notice", "Type your messages")
        sayso.process.terminate()
        assert sayso.process.wait(PATIENCE_S) == 130
    assert "without cleaning up" not in capfd.readouterr().err


def test_the_embedded_model_answers_and_ctrl_c_ends_it_too(capfd):
    with talking() as sayso:
        sayso.type("What is the capital of France?")
        wait_until(lambda: any(event["event"] == "reply" for event in sayso.events), 280)
        assert sayso.wait_for("reply")["text"].strip()
        children = psutil.Process(sayso.process.pid).children(recursive=True)
        assert children
        sayso.process.send_signal(signal.SIGINT)
        assert sayso.process.wait(PATIENCE_S) == 130
        assert psutil.wait_procs(children, PATIENCE_S)[1] == []
    assert "without cleaning up" not in capfd.readouterr().err
