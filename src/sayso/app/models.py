"""Builds the speech models that the settings name, downloading them on first use."""

from collections.abc import Callable

import numpy as np

from sayso.config import Settings
from sayso.core.clock import RATE
from sayso.core.language import language
from sayso.engines import hub, turn_model
from sayso.engines.recogniser import Recogniser
from sayso.engines.voices.piper import Piper, voice_files
from sayso.engines.voices.protocol import Phrase, Voice
from sayso.engines.whisper.recogniser import Whisper, source_of


def recogniser(settings: Settings) -> Recogniser:
    size = settings.ear.model or language(settings.language).data["models"]["whisper"]
    whisper = Whisper(source_of(size, settings.language), settings.language)
    whisper.recognise(np.zeros(RATE, np.float32))  # the first run is slow
    return whisper


def voice(settings: Settings) -> Voice:
    name = settings.mouth.voice or language(settings.language).data["models"]["voice"]
    piper = Piper(*voice_files(name), settings.mouth.speed)
    list(piper.speak(Phrase("A")))  # the first run is slow
    return piper


def turns(settings: Settings, notify: Callable[[str], object]) -> turn_model.TurnModel | None:
    if settings.ear.turn_model:
        return turn_model.TurnModel(settings.ear.turn_model)
    try:
        return turn_model.TurnModel(hub.fetch(turn_model.SOURCE, turn_model.FILE))
    except hub.DownloadFailed as error:
        notify(f"{error}\nWithout that model Sayso waits a little longer before it answers.")
        return None
