import numpy as np
import pytest
import soundfile
import soxr

from sayso.audio import files
from sayso.core.clock import RATE
from tests.support.spoken import silence, speech

SENTENCE = "The kitchen window is open."


def test_every_common_format_gives_the_same_words(sayso, tmp_path):
    forms = [
        ("a.wav", 8000, 1, "PCM_U8"),
        ("b.WAV", 44100, 2, "PCM_24"),
        ("c.wav", 96000, 6, "FLOAT"),
        ("d.flac", 22050, 1, "PCM_16"),
        ("e.mp3", 44100, 2, None),
        ("f.ogg", 48000, 1, "VORBIS"),
        ("g.ogg", 48000, 1, "OPUS"),
    ]
    for name, rate, channels, subtype in forms:
        sound = soxr.resample(np.concatenate([silence(0.3), speech(SENTENCE)]), RATE, rate)
        soundfile.write(tmp_path / name, np.tile(sound[:, None], channels), rate, subtype)
    lines = sayso("transcribe", "--json", *sorted(tmp_path.iterdir())).lines
    assert [line["text"].lower().strip(".") for line in lines] == [SENTENCE.lower().strip(".")] * len(forms)
    assert set(lines[0]) == {"file", "text", "language", "ms"}


def test_bad_files_are_named_and_the_good_one_is_still_done(sayso, tmp_path):
    (tmp_path / "empty.wav").touch()
    (tmp_path / "text.mp3").write_text("not audio" * 99)
    soundfile.write(tmp_path / "header.wav", silence(0), RATE)
    soundfile.write(tmp_path / "quiet.wav", silence(2), RATE)
    names = ["empty.wav", "text.mp3", "header.wav", "missing.wav", "quiet.wav"]
    done = sayso("transcribe", "--json", *(tmp_path / name for name in names), status=1)
    assert [line["text"] for line in done.lines] == [""]
    for cause in ("is empty", "text.mp3 as WAV", "holds no audio", "No such file"):
        assert cause in done.stderr


@pytest.mark.parametrize("sizes", [[], [5], [160], [100, 100, 500, 1]])
def test_blocks_keep_every_sample(sizes):
    pieces = [np.ones(size, np.float32) for size in sizes]
    blocks = list(files.in_blocks(pieces, 160))
    assert all(len(block) == 160 for block in blocks)
    assert sum(block.sum() for block in blocks) == sum(sizes)
