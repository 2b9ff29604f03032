"""Piper's voices on the hub: which there are, where their files lie, and on what terms."""

import json
import re
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from sayso.core.errors import BadUsage, SaysoError
from sayso.core.locales import likely_locale
from sayso.engines import hub

SOURCE = "rhasspy/piper-voices"
NAME = re.compile(r"(?P<locale>(?P<code>[a-z]+)_[A-Z]+)-(?P<speaker>[\w-]+)-(?P<quality>\w+)")
# Of "high" voices, the first sound takes several times as long.
QUALITIES = ("medium", "low", "high", "x_low")


def voice_files(name: str) -> tuple[Path, Path]:
    """The model and the config of a voice on the hub, or of a file."""
    if name.endswith(".onnx"):
        path = Path(name).expanduser().absolute()
        source, file = str(path.parent), path.name
    else:
        source, file = SOURCE, f"{_folder(name)}/{name}.onnx"
    return hub.fetch(source, file), hub.fetch(source, f"{file}.json")


def names(code: str = "") -> list[str]:
    """The voices of one language, or of all. The likeliest to suit come first."""
    listed = json.loads(hub.fetch(SOURCE, "voices.json").read_bytes())
    _, region = likely_locale(code)

    def rank(name: str) -> tuple[object, ...]:
        voice = listed[name]
        quality = (*QUALITIES, voice["quality"]).index(voice["quality"])
        return voice["language"]["family"], voice["language"]["region"] != region, voice["num_speakers"] > 1, quality

    return sorted((name for name in listed if code in ("", listed[name]["language"]["family"])), key=rank)


def best_for(code: str) -> str:
    if not (found := names(code)):
        raise SaysoError(f"Piper has no voice for the language '{code}'.")
    return found[0]


def licences(voices: list[str]) -> list[str]:
    """The models share one licence, but each was trained on recordings with terms of their own."""
    terms = dict[str, str]()

    def read_card(name: str) -> None:
        card = hub.fetch(SOURCE, f"{_folder(name)}/MODEL_CARD").read_text(encoding="utf-8")
        if stated := re.search(r"Licen[sc]e: *(\S.*)", card):
            terms[name] = stated[1].strip()

    # One is tried alone, so that being offline costs one wait and not dozens.
    with suppress(hub.DownloadFailed), ThreadPoolExecutor(8) as pool:
        for some in (voices[:1], voices[1:]):
            list(pool.map(read_card, some))
    return [
        f"MIT; recordings: {terms.get(name) or f'see https://huggingface.co/{SOURCE}/tree/main/{_folder(name)}'}"
        for name in voices
    ]


def _folder(name: str) -> str:
    if not (parts := NAME.fullmatch(name)):
        raise BadUsage(f"'{name}' is neither a Piper voice, such as en_US-ljspeech-medium, nor an .onnx file.")
    return "{code}/{locale}/{speaker}/{quality}".format_map(parts.groupdict())
