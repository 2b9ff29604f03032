"""Builds the speech models that the settings name, downloading them on first use."""

import logging
from collections.abc import Callable

import numpy as np

from sayso.app import voices
from sayso.config import Settings
from sayso.core.clock import RATE
from sayso.core.errors import BadUsage, SaysoError
from sayso.core.language import codes, language
from sayso.core.locales import AUTO
from sayso.engines import hub, turn_model
from sayso.engines.recogniser import Recogniser
from sayso.engines.voices.polyglot import LocalVoices, Polyglot
from sayso.engines.voices.protocol import Voice
from sayso.engines.whisper.recogniser import Whisper, source_of

# Smaller sizes make too many errors outside English.
ANY_LANGUAGE_SIZE = "small"
SERVER_TIMEOUT_S = 30

Notify = Callable[[str], object]
log = logging.getLogger(__name__)


def recogniser(settings: Settings) -> Recogniser:
    if settings.ear.base_url:
        return _served_recogniser(settings, settings.ear.base_url)
    whisper = Whisper(source_of(whisper_size(settings), settings.language), settings.language)
    whisper.recognise(np.zeros(RATE, np.float32))  # the first run is slow
    return whisper


def whisper_size(settings: Settings) -> str:
    spoken = language(settings.language)
    has_own = settings.language != AUTO and spoken.code in codes()
    return settings.ear.model or (spoken.data["models"]["whisper"] if has_own else ANY_LANGUAGE_SIZE)


def voice(settings: Settings, notify: Notify = log.warning, must_speak: bool = False) -> Voice:
    """`notify` may be called later too, from the thread that speaks. Unless it `must_speak`, it may stay silent."""

    def lacking(error: SaysoError) -> None:
        if must_speak:
            raise error
        notify(f"{error}\nWithout a voice for that language, its replies are only shown. See `sayso voices`.")

    local = LocalVoices(lambda code: voices.own_voice(code, settings.mouth.speed), lacking)
    usual, chosen = language(settings.language).code, None
    if name := voices.chosen_name(settings):
        try:
            chosen = voices.build(name, settings, local)
        except hub.DownloadFailed as error:
            notify(f"{error}\nFor now the language's own voice speaks in place of {name}.")
    if not (chosen and chosen.speaks(usual)):
        local.prepare(usual)
    return Polyglot(local, usual, notify, chosen)


def turns(settings: Settings, notify: Notify) -> turn_model.TurnModel | None:
    if settings.ear.turn_model:
        return turn_model.TurnModel(settings.ear.turn_model)
    try:
        return turn_model.TurnModel(hub.fetch(turn_model.SOURCE, turn_model.FILE))
    except hub.DownloadFailed as error:
        notify(f"{error}\nWithout that model Sayso waits a little longer before it answers.")
        return None


def _served_recogniser(settings: Settings, url: str) -> Recogniser:
    from sayso.engines.served_recogniser import ServedRecogniser
    from sayso.engines.speech_server import SpeechServer

    if not settings.ear.model:
        raise BadUsage("Set ear.model to the name that the server in ear.base_url has for its model.")
    server = SpeechServer("ear", url, settings.ear.api_key_name, SERVER_TIMEOUT_S)
    return ServedRecogniser(server, settings.ear.model, settings.language)
