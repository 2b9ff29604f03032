"""Builds the wake word from its takes."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from sayso.app.models import whisper_size
from sayso.audio import files
from sayso.config import Settings
from sayso.core.clock import Samples, samples
from sayso.core.errors import SaysoError
from sayso.core.language import FALLBACK, language
from sayso.ear.wake import crowd, takes
from sayso.ear.wake.word import WakeWord
from sayso.engines import hub
from sayso.engines.recogniser import Recogniser
from sayso.engines.voices.piper import Piper
from sayso.engines.voices.piper_catalogue import voice_files
from sayso.engines.whisper.recogniser import Whisper, source_of

# The threshold holds for this size, so it is used whatever the ear recognises with.
SIZE = "base"
LEAST_AGREEMENT = 0.3


def wake_word(settings: Settings, recogniser: Recogniser | None = None) -> WakeWord:
    """The enrolled word. If the ear's recogniser has the right encoder, it is shared."""
    return WakeWord(takes.load(), hearing(settings, recogniser), settings.wake.sensitivity)


def enrol(named_takes: Mapping[str, Samples], hearing: crowd.Hearing) -> WakeWord:
    word = WakeWord(list(named_takes.values()), hearing)
    agreement, name = min(zip(word.agreement(), named_takes, strict=True))
    if agreement < LEAST_AGREEMENT:
        raise SaysoError(f"The word in {name} does not sound like the others, so nothing was changed.")
    takes.store(list(named_takes.values()))
    return word


def take_from(path: Path) -> Samples:
    recording = np.zeros(0, np.float32)
    for piece in files.read(path):
        if len(recording := np.concatenate([recording, piece])) > samples(takes.LONGEST_RECORDING_S):
            raise SaysoError(f"{path} is over {takes.LONGEST_RECORDING_S} s long. A take is the wake word alone.")
    return takes.cut(recording, str(path))


def hearing(settings: Settings, recogniser: Recogniser | None = None) -> crowd.Hearing:
    source = source_of(SIZE, settings.language)
    size = whisper_size(settings)
    whisper = recogniser if isinstance(recogniser, Whisper) and size == SIZE else Whisper(source, settings.language)

    def study(folder: Path) -> None:
        crowd.study(whisper.network, Piper(*voice_files(language(FALLBACK).data["models"]["voice"])), folder)

    return crowd.Hearing(whisper.network, hub.converted(f"{source}-wake-{crowd.FORMAT}", study))
