import asyncio
import io

import numpy as np
import pytest
import soundfile

from sayso.app import models
from sayso.audio.playback import Speaker
from sayso.config import Settings
from sayso.core.clock import RATE, SPEAKER_RATE
from sayso.core.errors import BadUsage, SaysoError
from sayso.core.language import language
from sayso.engines.voices import polyglot
from sayso.engines.voices.protocol import Phrase
from sayso.mouth.speech import Speech
from tests.support import spoken
from tests.support.speech_server import PITCH, SpeechServer
from tests.support.waiting import PATIENCE_S

HELLO = Phrase("Hello there.")


@pytest.fixture(autouse=True)
def local_voice(monkeypatch):
    monkeypatch.setattr(models.voices, "own_voice", lambda code, speed: spoken.voice())


def served(server, engine="gpt-sovits", notify=pytest.fail, **own):
    if engine == "openai":
        own = {"base_url": server.url, "model": "kokoro", "voice": "af_heart"} | own
    else:
        own = {"base_url": server.root, "clip": "/clips/nina.wav", "clip_text": "今天天气很好。"} | own
    settings = Settings(language="en", mouth={"voice": "nina"}, voices={"Nina": {"engine": engine} | own})
    return models.voice(settings, notify)


def sound(voice, phrase=HELLO):
    return np.concatenate(list(voice.speak(phrase)))


def is_tone(samples):
    power = np.abs(np.fft.rfft(samples)) ** 2
    near = np.abs(np.fft.rfftfreq(len(samples), 1 / SPEAKER_RATE) - PITCH) < 20
    return power[near].sum() > 0.98 * power.sum()


@pytest.mark.parametrize("engine", ["gpt-sovits", "openai"])
@pytest.mark.parametrize("piece_bytes", [7, 4801, 10**6])
def test_the_sound_is_whole_however_the_stream_is_cut(engine, piece_bytes):
    with SpeechServer(seconds=0.25, piece_bytes=piece_bytes) as server:
        heard = sound(served(server, engine))
    assert len(heard) == pytest.approx(SPEAKER_RATE / 4, abs=10)
    assert is_tone(heard)


def test_gpt_sovits_gets_the_clip_and_each_phrases_language_and_loads_weights_once():
    with SpeechServer() as server:
        voice = served(server, gpt_weights="w/nina & co.ckpt", sovits_weights="w/nina.pth")
        sound(voice), sound(voice, Phrase("打开 README"))
    gpt, sovits, english, chinese = server.requests
    assert (gpt.path, gpt.fields) == ("/set_gpt_weights", {"weights_path": "w/nina & co.ckpt"})
    assert sovits.path == "/set_sovits_weights"
    assert (english.fields["text_lang"], chinese.fields["text_lang"]) == ("en", "zh")
    assert (chinese.fields["ref_audio_path"], chinese.fields["prompt_lang"]) == ("/clips/nina.wav", "zh")


def test_an_older_gpt_sovits_streams_too():
    with SpeechServer(old=True) as server:
        voice = served(server)
        assert is_tone(sound(voice)) and is_tone(sound(voice))
    assert [request.fields["streaming_mode"] for request in server.requests] == [2, True, True]


def test_a_language_that_the_server_lacks_goes_to_the_local_voice():
    with SpeechServer() as server:
        assert len(sound(served(server), Phrase("Привет.")))
    assert not server.requests


@pytest.mark.parametrize(
    ("fault", "own", "reason"),
    [
        ("zeros", {}, "silence"),
        ("empty", {}, "silence"),
        ("cut", {}, "broke off"),
        ("hang", {"timeout_s": 1}, "nothing for 1 s"),
        ("refuse", {}, "prompt_text cannot be empty"),
        ("page", {}, "text/html"),
        ("endless", {}, "far more sound"),
        (None, {"gpt_weights": "nothing"}, "No such file"),
    ],
)
def test_a_failure_is_told_once_and_the_local_voice_goes_on(fault, own, reason):
    notices, local = [], sound(spoken.voice())
    with SpeechServer(fault=fault) as server:
        voice = served(server, notify=notices.append, **own)
        first, second = sound(voice), sound(voice)
    assert len(notices) == len(server.requests) == 1 and reason in notices[0]
    assert np.array_equal(first[-len(local) :], local) and np.array_equal(second, local)
    assert voice.joins_words


def test_a_server_that_is_down_is_named():
    with SpeechServer() as server:
        voice = served(server, notify=(notices := []).append)
    assert len(sound(voice))
    assert f"{server.server_port} cannot be reached" in notices[0]


def test_a_server_is_tried_again_later_with_no_second_notice(monkeypatch):
    monkeypatch.setattr(polyglot, "RETRY_S", -1)
    with SpeechServer(fault="zeros") as server:
        voice = served(server, notify=(notices := []).append)
        sound(voice), sound(voice)
        server.fault = None
        assert is_tone(sound(voice))
    assert len(notices) == 1


def test_the_key_is_sent_but_never_shown(monkeypatch):
    monkeypatch.setenv("NINA_KEY", "sk-secret")
    with SpeechServer(fault="refuse") as server:
        sound(served(server, "openai", (notices := []).append, api_key_name="NINA_KEY"))
    assert server.requests[0].headers["Authorization"] == "Bearer sk-secret"
    assert "401" in notices[0] and "sk-secret" not in notices[0]


async def test_an_interruption_hangs_up_and_keeps_only_what_was_heard():
    speaker = Speaker()
    speaker.connected = True
    with SpeechServer(seconds=20, piece_s=0.01) as server:
        speech = Speech(served(server), language("en"), speaker)
        speech.add("One two three four five six seven eight nine ten. And more.")
        speech.playback.paused = False
        running = asyncio.create_task(speech.run())
        while speech.playback.seconds_left < 1:
            await asyncio.sleep(0.01)
        speaker.next_block(SPEAKER_RATE)
        running.cancel()
        speech.playback.close()
        assert server.requests[0].abandoned.wait(PATIENCE_S)
    assert speech.heard() == "One two three"


def recogniser(server, tag):
    return models.recogniser(Settings(language=tag, ear={"base_url": server.url, "model": "Whisper-Base"}))


def test_a_recognition_server_gets_a_wav_and_nothing_before_there_is_speech():
    with SpeechServer(transcript=" 请打开 README。") as server:
        ear = recogniser(server, "zh-TW")
        assert not ear.quick and not server.requests
        heard = ear.recognise(spoken.silence(1))
    assert (heard.text, heard.language) == ("請打開 README。", "zh")
    name, wav = server.requests[0].fields.pop("file")
    assert server.requests[0].fields == {"model": "Whisper-Base", "language": "zh"}
    assert name.endswith(".wav") and soundfile.info(io.BytesIO(wav)).frames == RATE


def test_with_auto_the_server_chooses_the_language():
    with SpeechServer(transcript="Который час?") as server:
        assert recogniser(server, "auto").recognise(spoken.silence(1)).language == "ru"
    assert "language" not in server.requests[0].fields


def test_a_recognition_servers_faults_are_named():
    with SpeechServer(fault="page") as server:
        with pytest.raises(SaysoError, match="sent no transcript"):
            recogniser(server, "en").recognise(spoken.silence(1))
        with pytest.raises(BadUsage, match=r"ear\.model"):
            models.recogniser(Settings(ear={"base_url": server.url}))
