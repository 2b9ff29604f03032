import json

import pytest
import soundfile

from sayso.app.persona import system_prompt
from sayso.config import Settings, load
from tests.support.speech_server import SpeechServer


def test_adding_previewing_and_choosing_a_voice(sayso, home, tmp_path):
    (home / "config.toml").write_text("# mine\n")
    with SpeechServer() as server:
        clone = "voices", "add", "nina", "--engine", "gpt-sovits", "--url", server.root, "--clip", "/clips/nina.wav"
        sayso(*clone, "--licence", "Her permission")
        assert "--replace" in sayso(*clone, status=2).stderr
        sayso("voices", "preview", "nina", "-o", tmp_path / "nina.wav")
        assert soundfile.info(tmp_path / "nina.wav").duration > 0.9
        server.fault = "zeros"
        assert "silence" in sayso("voices", "preview", "nina", "-o", tmp_path / "none.wav", status=1).stderr
        sayso("voices", "use", "Nina")
        said = sayso("say", "Hello there. How are you?", "-o", tmp_path / "local.wav")
    assert said.stderr.count("silence") == 1 and soundfile.info(tmp_path / "local.wav").duration > 1
    listed = sayso("voices", "--json").lines
    assert [(each["name"], each["licence"]) for each in listed if each["in_use"]] == [("nina", "Her permission")]
    assert {"piper", "kokoro"} < {each["engine"] for each in listed} and all(each["licence"] for each in listed)
    assert (home / "config.toml").read_text().startswith("# mine\n")


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["use", "nobody"], "no voice called"),
        (["use", "en_US-nobody-low"], "no voice called"),
        (["add", "a.b", "--engine", "kokoro", "--voice", "af_heart"], "cannot be a name"),
        (["add", "me", "--engine", "openai"], "needs base_url and model and voice"),
        (["add", "me", "--engine", "openvoice", "--clip", "missing.wav"], "no such file"),
        (["persona", "Masha", "--language", "elvish"], "cannot hear"),
    ],
)
def test_a_mistake_is_named_and_changes_nothing(sayso, home, words, cause):
    assert cause in sayso("voices", *words, status=2).stderr
    assert not (home / "config.toml").exists()


def test_a_persona_brings_its_prompt_voice_and_language(sayso):
    sayso("voices", "persona", "Маша", "--prompt", "Ты пират.", "--voice", "ru_RU-denis-medium", "--language", "RU")
    sayso("voices", "use", "маша")
    assert (load().language, load().persona.voice) == ("ru", "ru_RU-denis-medium")
    assert system_prompt(load()) == "Your name is Маша. Ты пират. Answer in Russian."
    sayso("voices", "use", "default")
    assert (load().language, load().persona.voice) == ("en", None)


@pytest.mark.parametrize(
    ("tag", "part"), [("de", "Answer in German"), ("auto", "user's latest message"), ("zh-TW", "語音助手Ada")]
)
def test_the_system_prompt_asks_for_the_language(tag, part):
    assert part in system_prompt(Settings(language=tag, persona={"name": "Ada"}))


def test_traditional_users_get_sayso_s_own_words_in_their_script(sayso, monkeypatch):
    monkeypatch.setenv("SAYSO_LANGUAGE", "zh_TW")
    assert "分鐘" in json.loads(sayso("ask", "設一個五分鐘的計時器", "--json").stdout)["text"]
