import numpy as np
import onnx
import pytest
import soundfile
import soxr
from onnx import parser

from sayso.app import models, voices
from sayso.config import Settings
from sayso.core.clock import RATE, SPEAKER_RATE
from sayso.core.errors import BadUsage, SaysoError
from sayso.engines import hub
from sayso.engines.voices import kokoro, openvoice, piper, piper_catalogue
from sayso.engines.voices.polyglot import LocalVoices, Polyglot
from sayso.engines.voices.protocol import Phrase
from tests.support import spoken


def sound(voice, *phrases):
    return np.concatenate([piece for phrase in phrases for piece in voice.speak(phrase)])


def understood(samples):
    return spoken.recogniser().recognise(soxr.resample(samples, SPEAKER_RATE, RATE)).text.lower().strip(".")


def test_piper_in_pieces_gives_the_sound_that_it_gives_whole(monkeypatch):
    phrase = Phrase("The weather is lovely this morning.")
    streamed = sound(spoken.voice(), phrase)
    monkeypatch.setattr(piper, "FIRST_FRAMES", 10_000)
    assert np.abs(streamed - sound(spoken.voice(), phrase)).max() < 0.01


def test_a_clause_spoken_in_parts_is_understood():
    parts = [
        Phrase("The weather", "", "is"),
        Phrase("is lovely", "The weather", "this"),
        Phrase("this morning.", "The weather is lovely"),
    ]
    assert understood(sound(spoken.voice(), *parts)) == "the weather is lovely this morning"


def test_a_first_word_is_planned_once_for_each_way_that_it_is_said():
    voice = piper.Piper(*piper_catalogue.voice_files("en_US-ljspeech-medium"))  # which varies from plan to plan
    pear, plum, apple = (sound(voice, Phrase("The", after=word)) for word in ("pear", "plum", "apple"))
    assert np.array_equal(pear, plum) and not np.array_equal(pear, apple)
    assert not np.array_equal(sound(voice, Phrase("The.")), sound(voice, Phrase("The.")))


def test_a_broken_piper_voice_is_named(tmp_path):
    (model := tmp_path / "broken.onnx").write_text("not a model")
    settings = Settings(mouth={"voice": str(model)})
    with pytest.raises(BadUsage, match=r"broken\.onnx\.json is missing"):
        models.voice(settings)
    (tmp_path / "broken.onnx.json").write_text("{}")
    with pytest.raises(SaysoError, match="damaged"):
        models.voice(settings)


@pytest.mark.parametrize(("code", "start"), [("de", "de_DE-"), ("pt", "pt_BR-"), ("nl", "nl_NL-")])
def test_another_language_gets_a_voice_from_pipers_list(code, start):
    assert voices.own_name(code).startswith(start) and voices.own_name(code).endswith("-medium")


def test_licences_come_from_the_model_cards(tmp_path, monkeypatch):
    (folder := tmp_path / "en/en_US/ann/low").mkdir(parents=True)
    (folder / "MODEL_CARD").write_text("## Dataset\n\n* URL: somewhere\n* License: CC0\n")
    monkeypatch.setattr(piper_catalogue, "SOURCE", str(tmp_path))
    ann, bob = piper_catalogue.licences(["en_US-ann-low", "en_US-bob-low"])
    assert ann.endswith("CC0") and bob.endswith("en/en_US/bob/low")


class Named:
    joins_words = True

    def __init__(self, code):
        self.code = code

    def speak(self, phrase):
        yield self.code


@pytest.mark.parametrize(
    ("phrase", "code"),
    [
        (Phrase("Который час?"), "ru"),
        (Phrase("打开 README", language="en"), "zh"),
        (Phrase("README.", language="ru"), "ru"),
        (Phrase("42", language="zh"), "zh"),
        (Phrase("I speak only English.", language="ru"), "en"),
        (Phrase("Guten Tag, wie geht es dir?", language="de"), "de"),
        (Phrase("Привіт, як справи?", language="uk"), "uk"),
    ],
)
def test_the_voice_follows_the_language(phrase, code):
    assert list(Polyglot(LocalVoices(Named, pytest.fail), "en", pytest.fail, None).speak(phrase)) == [code]


def test_a_voice_that_does_not_download_is_told_once_and_the_others_still_speak(monkeypatch):
    def only_english(name, speed):
        if name != "en_US-ljspeech-medium":
            raise hub.DownloadFailed(f"Could not download {name}")
        return spoken.voice()

    monkeypatch.setattr(voices, "_piper", only_english)
    voice = models.voice(Settings(language="ru"), (notices := []).append)
    assert not list(voice.speak(Phrase("Привет."))) and not list(voice.speak(Phrase("Пока.")))
    assert len(sound(voice, Phrase("Hello.", language="en")))
    assert len(notices) == 1 and "ru_RU" in notices[0]
    with pytest.raises(hub.DownloadFailed):
        models.voice(Settings(language="ru"), must_speak=True)
    assert len(sound(models.voice(Settings(mouth={"voice": "en_US-amy-low"}), notices.append), Phrase("Hello.")))
    assert "in place of en_US-amy-low" in notices[1]


def test_kokoro_speaks_in_a_style_from_a_file(tmp_path):
    np.zeros((kokoro.MOST_PHONEMES, kokoro.STYLE_WIDTH), "<f4").tofile(plain := tmp_path / "af_plain.bin")
    voice = models.voice(Settings(language="en", mouth={"voice": str(plain)}), pytest.fail)
    short, long = sound(voice, Phrase("Hello.")), sound(voice, Phrase("Hello, the time is nine o'clock."))
    assert SPEAKER_RATE / 2 < len(short) < len(long) < 4 * SPEAKER_RATE and np.abs(long).max() > 0.05


def test_kokoro_refuses_what_is_not_its_voice(tmp_path):
    (bundle := tmp_path / "voices-v1.0.bin").write_bytes(bytes(100))
    with pytest.raises(BadUsage, match="not one Kokoro voice"):
        kokoro.Kokoro(str(bundle))
    with pytest.raises(BadUsage, match="Kokoro-FastAPI"):
        kokoro.Kokoro("zf_xiaobei")


# With the published models' inputs and outputs. The colour is the spectrum's mean; the sound is the step's mean
# level, moved by the difference between the two colours.
ENCODER = """encoder (float[1, T, 513] spec) => (float[1, 256] colour) {
    mean = ReduceMean <axes = [1], keepdims = 0> (spec)
    start = Constant <value = int64[1] {0}> ()
    end = Constant <value = int64[1] {256}> ()
    axis = Constant <value = int64[1] {1}> ()
    colour = Slice (mean, start, end, axis)
}"""
CONVERTER = """converter (float[1, 513, T] spec, int64[1] spec_lengths, float[1, 256, 1] src_g, float[1, 256, 1] tgt_g)
        => (float[1, 1, N] audio) {
    level = ReduceMean <axes = [1]> (spec)
    change = Div (tgt_g, src_g)
    gain = ReduceMean <axes = [1]> (change)
    moved = Mul (level, gain)
    hop = Constant <value = float[3] {1, 1, 256}> ()
    audio = Resize (moved, , hop)
}"""


def test_openvoice_recolours_the_local_voice_by_the_clip(tmp_path):
    for name, graph in ((openvoice.ENCODER, ENCODER), (openvoice.CONVERTER, CONVERTER)):
        onnx.save(parser.parse_model(f'<ir_version: 8, opset_import: ["" : 17]>\n{graph}'), tmp_path / name)
    phrase, noise = Phrase("Hello there."), np.random.default_rng(0).uniform(-0.2, 0.2, (3 * 44_100, 2))

    def cloned(clip):
        soundfile.write(tmp_path / "clip.flac", clip, 44_100)
        return sound(openvoice.OpenVoice(spoken.voice(), tmp_path / "clip.flac", str(tmp_path)), phrase)

    quiet, loud = cloned(noise), cloned(2 * noise)
    assert len(quiet) == pytest.approx(len(sound(spoken.voice(), phrase)), abs=SPEAKER_RATE / 10)
    assert loud.max() == pytest.approx(2 * quiet.max(), rel=0.02)
    with pytest.raises(BadUsage, match="too short or too quiet"):
        cloned(0 * noise)
