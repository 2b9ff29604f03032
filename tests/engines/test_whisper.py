import functools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sayso.app import models
from sayso.config import Settings
from sayso.core.errors import BadUsage
from sayso.engines.recogniser import Transcript
from sayso.engines.whisper.search import LOOP_REPEATS, LOOP_TOKENS, Search, before_loop
from tests.support import needs, spoken

SENTENCE = "Please turn off the lights in the kitchen before you go to bed."


@functools.cache
def recogniser(tag):
    return models.recogniser(Settings(language=tag))


@pytest.mark.parametrize("draft", ["Please turn off the lights in the", "Pleased to meet you, and your dog", SENTENCE])
def test_a_draft_right_or_wrong_changes_no_word(draft):
    assert spoken.recogniser().recognise(spoken.speech(SENTENCE), Transcript(draft, "en")).text == SENTENCE


@given(st.lists(st.integers(0, 9), unique=True), st.lists(st.integers(10, 99), min_size=1, max_size=8, unique=True))
def test_a_loop_is_cut_after_its_first_saying(start, phrase):
    assert before_loop((*start, *phrase * max(LOOP_REPEATS, LOOP_TOKENS))) == (*start, *phrase)
    assert before_loop((*start, *phrase * (LOOP_REPEATS - 1))) is None


def test_a_model_that_never_ends_is_stopped():
    def stuck(tokens, past):
        return np.log(np.tile(np.float32([0.98, 0.01, 0.01]), (len(tokens), 1, 1))), past

    best = Search(stuck, 2, np.zeros(0, np.int64), longest=10**6).run([], stuck([[0]], {})[0][0], {})
    assert best.tokens == (0, 2)


def test_russian_that_is_cut_close_is_heard_to_its_end():
    for audio, row in spoken.recordings("speech-ru/prompts")[::5]:
        heard = recogniser("ru").recognise(audio)
        assert len(heard.text) == pytest.approx(len(row["text"]), rel=0.15), heard.text


def test_chinese_comes_in_the_users_script_with_or_without_a_draft():
    audio = spoken.recording("speech-zh/news/BAC009S0150W0465.flac")
    heard = recogniser("zh").recognise(audio)
    assert heard.text.rstrip("。") == "现在孩子的情绪稳定多了" and heard.finished > 0.3
    assert recogniser("zh").recognise(audio, heard).text == heard.text
    traditional = recogniser("zh-TW").recognise(audio)
    assert (traditional.text.rstrip("。"), traditional.language) == ("現在孩子的情緒穩定多了", "zh")


def test_auto_follows_each_utterance_and_places_a_lone_word():
    ear = recogniser("auto")
    assert ear.recognise(spoken.recording("speech-zh/news/BAC009S0150W0465.flac")).language == "zh"
    assert ear.recognise(spoken.recording("speech-ru/prompts/all-circuits-busy-now.flac")).language == "ru"
    assert ear.recognise(spoken.speech(SENTENCE)).language == "en"
    ear.recognise(spoken.recording("speech-ru/prompts/all-circuits-busy-now.flac"))
    assert [ear.recognise(spoken.speech(word)).language for word in ("Yes.", "No.", "Stop.")] == ["en"] * 3


def test_an_english_model_refuses_another_language():
    with pytest.raises(BadUsage, match="does not know the language 'ru'"):
        models.recogniser(Settings(language="ru", ear={"model": "openai/whisper-base.en"}))


def test_transcribe_takes_a_locale_and_names_a_language_it_cannot_hear(sayso):
    clip = needs.shared("data/speech-ru/prompts/vm-nomore.flac")
    (line,) = sayso("transcribe", clip, "--language", "RU", "--json").lines
    assert (line["language"], line["text"].lower().strip(".")) == ("ru", "больше сообщений нет")
    assert "cannot hear" in sayso("transcribe", clip, "--language", "elvish", status=2).stderr


def test_a_hiss_is_no_sign_off_but_a_spoken_one_is_kept():
    recognise, hiss = spoken.recogniser().recognise, spoken.speech("What does the contract say about pets?")[-4160:]
    assert recognise(np.concatenate([spoken.silence(0.05), hiss, spoken.silence(0.15)])).text == ""
    assert "watching" in recognise(spoken.speech("Thanks for watching.")).text
