"""Errors and time of Sayso's recogniser, beside stock faster-whisper base.

    uv run --with faster-whisper --with jiwer --with whisper-normalizer python -m benchmarks.recognition [FOLDER...]

Each clip under ../shared/data/speech-* goes to both in turn, already in memory, with its language given and the models
loaded. Sayso has its default settings and does all that `sayso transcribe` does, speech detection included. The peer is
int8 with its defaults (beam 5). Times are medians over a folder.

Both texts are normalised before they are compared. English goes through Whisper's own normaliser. Chinese and Russian
lose case and punctuation, have their digits spelled out, and are brought to Simplified characters and to е for ё, so
that the peer is not marked down for its choice of script. Errors are counted in words, and for Chinese in characters.
"""

import argparse
import json
import re
import statistics
import time
from collections.abc import Callable
from pathlib import Path

import jiwer
import soundfile
from faster_whisper import WhisperModel
from opencc import OpenCC
from unicode_rbnf import RbnfEngine
from whisper_normalizer.english import EnglishTextNormalizer

from sayso.app import models
from sayso.config import Settings
from sayso.core.clock import Samples
from sayso.core.language import join, language
from sayso.ear.transcribe import transcribe
from sayso.engines.vad import VoiceDetector

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
ENGLISH, SIMPLIFIED = EnglishTextNormalizer(), OpenCC("t2s")

Hear = Callable[[Samples], str]


def normalised(text: str, code: str) -> str:
    if code == "en":
        return str(ENGLISH(text))
    if code == "zh":
        text = re.sub(r"([\d.]+)[%％]", r"百分之\1", SIMPLIFIED.convert(text))
    numbers = RbnfEngine.for_language(code)
    return " ".join(language(code).words(re.sub(r"\d+(\.\d+)?", lambda n: numbers.format_number(n[0]).text, text)))


def sayso(code: str) -> Hear:
    recogniser, detector = models.recogniser(Settings(language=code)), VoiceDetector()
    return lambda audio: join(passage.transcript.text for passage in transcribe([audio], recogniser, detector))


def stock(model: WhisperModel, code: str) -> Hear:
    return lambda audio: "".join(segment.text for segment in model.transcribe(audio, language=code)[0])


def compare(folder: Path, peer: WhisperModel) -> str:
    rows = [json.loads(line) for line in (folder / "manifest.jsonl").read_text(encoding="utf-8").splitlines()]
    code = rows[0]["language"]
    listeners = [(hear, [], []) for hear in (sayso(code), stock(peer, code))]
    for row in rows:
        audio = soundfile.read(folder / row["file"], dtype="float32")[0]
        for hear, texts, times in listeners:
            began = time.perf_counter()
            text = hear(audio)
            times.append(time.perf_counter() - began)
            texts.append(normalised(text, code))
    said = [normalised(row["text"], code) for row in rows]
    errors = [jiwer.wer(said, texts) for _, texts, _ in listeners]
    ms = [statistics.median(times) * 1000 for *_, times in listeners]
    return (
        f"{folder.parent.name + '/' + folder.name:24} {len(rows):5} {errors[0]:7.3f} {errors[1]:7.3f}"
        f" {ms[0]:9.0f} {ms[1]:9.0f} {ms[1] / ms[0]:6.1f}x"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folders", nargs="*", type=Path, default=sorted(DATA.glob("speech-*/*/")))
    parser.add_argument("--peer", default="base", help="a folder with the CTranslate2 model, to use no download")
    arguments = parser.parse_args()
    peer = WhisperModel(arguments.peer, device="cpu", compute_type="int8")
    print(f"{'':24} clips  errors   stock        ms  stock ms  speed")
    for folder in arguments.folders:
        print(compare(folder, peer), flush=True)


if __name__ == "__main__":
    main()
