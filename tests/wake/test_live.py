"""Whole processes on a real sound server."""

import json

import numpy as np
import pytest

from sayso.core.clock import RATE
from sayso.desktop import mute
from sayso.guard import Caller, Failed, Refused
from tests.support.guarded import guard_for
from tests.support.processes import started
from tests.support.spoken import assert_said, silence, speech, words_in
from tests.support.waiting import PATIENCE_S, wait_until
from tests.support.woken import jarvis
from tests.talk.test_talk import model, question, talking  # noqa: F401

pytestmark = pytest.mark.usefixtures("steady_voice")
COFFEE = "Your coffee is waiting in the kitchen."


def answer_the_cue(sound, *words):
    """Runs `sayso listen`, and speaks once it has chimed."""
    with sound.tape() as heard:
        wait_until(lambda: len(heard()) > RATE and not heard()[-RATE:].any())  # An earlier chime is not the cue.
        quiet = len(heard())
        with started("listen", "--json", *words) as listening:
            wait_until(lambda: heard()[quiet:].any())
            sound.say(question())
            return json.loads(listening.communicate(timeout=PATIENCE_S)[0])


def test_a_running_sayso_learns_a_word_wakes_to_it_and_lends_its_devices(sound, model, sayso, monkeypatch):  # noqa: F811
    monkeypatch.setenv("SAYSO_WAKE__FOLLOW_UP_S", "0.5")
    with talking("--listen", "wake") as running:
        running.wait_for("notice", "sayso wake enroll")
        wait_until(lambda: sayso("status", "--json").lines[0]["running"])
        assert not sound.listeners()
        with started("wake", "enroll") as enrolling:
            prompts = (line for line in enrolling.stderr if not line.startswith("Preparing"))
            for number in range(3):
                assert f"take {number + 1}" in next(prompts)
                sound.say(np.concatenate([jarvis(number), silence(0.2)]))
            assert enrolling.wait(PATIENCE_S) == 0
        wait_until(sound.listeners)

        sound.say(np.concatenate([speech("This is a secret."), jarvis(10), question()]))
        turn = running.wait_for("utterance_ready")
        assert (turn["source"], turn["transcript"]) == ("wake", "Tell me something about the ocean.")
        running.wait_for("awake", "False")
        assert "secret" not in str([running.events, [request.body for request in model.requests]])

        assert "ocean" in answer_the_cue(sound)["text"]
        with sound.tape() as heard:
            sayso("say", COFFEE)
            assert_said(words_in(heard()), COFFEE)
        assert [event["event"] for event in running.events].count("utterance_ready") == 1
        with sound.call("Zoom"):
            running.wait_for("held", "Zoom")
            assert all("Zoom" in sayso(*words, status=1).stderr for words in (["listen"], ["say", "Hello"]))


def test_listen_opens_the_devices_itself_and_tells_silence_from_speech(sound, sayso):
    assert "ocean" in answer_the_cue(sound, "--seconds", "60")["text"]
    assert sayso("listen", "--seconds", "0.5", "--json").lines == [{"heard": False, "text": ""}]


def test_alone_they_respect_calls_and_mute(sound, sayso):
    with sound.call("Zoom"), sound.tape() as heard:
        wait_until(sound.listeners)
        assert all("Zoom" in sayso(*words, status=1).stderr for words in (["listen"], ["say", "Hello"]))
        assert not heard().any()
    wait_until(lambda: not sound.listeners())
    with started("listen", "--seconds", "60") as listening:
        wait_until(sound.listeners)
        mute.store(True)
        assert "because of mute" in listening.communicate(timeout=PATIENCE_S)[1]


def test_the_tools(sound, tmp_path):
    guard = guard_for(tmp_path)
    refused = guard.call("listen", {}, Caller("mcp"))
    assert isinstance(refused, Refused) and "listen.allow_agents" in refused.message
    assert isinstance(guard.call("speak", {"text": "Hello."}, Caller("voice")), Failed)
    with sound.tape() as heard:
        assert guard.call("speak", {"text": f"--help. {COFFEE}"}, Caller("mcp")).exit_status == 0
        assert_said(words_in(heard()), COFFEE)
    mute.store(True)
    assert guard.call("listen", {}, Caller("cli")).message == "Not listening, because of mute."
