"""From a voice's name to a voice that is ready to speak."""

from contextlib import suppress
from pathlib import Path

from sayso.config import Settings
from sayso.config.persona import find_name
from sayso.config.voice import VoiceSettings
from sayso.core.errors import BadUsage
from sayso.core.language import codes, language
from sayso.core.locales import language_tag
from sayso.engines import hub
from sayso.engines.speech_server import SpeechServer
from sayso.engines.voices import kokoro, openvoice, piper_catalogue
from sayso.engines.voices.piper import Piper
from sayso.engines.voices.polyglot import Chosen
from sayso.engines.voices.protocol import Phrase, Voice
from sayso.engines.voices.served import GptSovits, OpenAIVoice


def chosen_name(settings: Settings) -> str | None:
    return settings.persona.voice or settings.mouth.voice


def own_name(code: str) -> str:
    """The voice of a language for which the user has chosen none."""
    return str(language(code).data["models"]["voice"]) if code in codes() else piper_catalogue.best_for(code)


def own_voice(code: str, speed: float) -> Voice:
    return _piper(own_name(code), speed)


def described(name: str, settings: Settings) -> VoiceSettings:
    """One of the user's own voices, or one whose name or file says what it is."""
    return settings.voices[own] if (own := find_name(name, settings.voices)) else _plain(name)


def fetch(settings: Settings) -> None:
    """Finds the files of the voice in use, and loads none."""
    voice = described(chosen_name(settings) or own_name(language(settings.language).code), settings)
    match voice.engine:
        case "piper":
            piper_catalogue.voice_files(_existing(voice.voice or ""))
        case "kokoro":
            kokoro.voice_file(_existing(voice.voice or ""), voice.model or kokoro.SOURCE)
        case "openvoice":
            openvoice.read_clip(Path(voice.clip or "").expanduser())
            hub.fetch(voice.model or openvoice.SOURCE, openvoice.CONVERTER)


def build(name: str, settings: Settings, local: Voice) -> Chosen:
    """`local` is what OpenVoice recolours, unless it names another."""
    voice, speed = described(name, settings), settings.mouth.speed
    built = _build(name, voice, speed, local)
    return Chosen(built.voice, tuple(language(tag).code for tag in voice.languages) or built.languages)


def _build(name: str, voice: VoiceSettings, speed: float, local: Voice) -> Chosen:
    def server() -> SpeechServer:
        url = (voice.base_url or GptSovits.URL).removesuffix("/tts")
        return SpeechServer(f"voices.{name}", url, voice.api_key_name, voice.timeout_s)

    match voice.engine:
        case "piper":
            piper = _piper(_existing(voice.voice or ""), speed)
            with suppress(ValueError):
                return Chosen(piper, (language(language_tag(piper.locale)).code,))
            return Chosen(piper)
        case "kokoro":
            rich = kokoro.Kokoro(_existing(voice.voice or ""), voice.model or kokoro.SOURCE, speed)
            return Chosen(rich, (rich.language,))
        case "openvoice":
            base = _build(name, _plain(voice.voice), speed, local) if voice.voice else Chosen(local)
            clip = Path(voice.clip or "").expanduser()
            return Chosen(openvoice.OpenVoice(base.voice, clip, voice.model or openvoice.SOURCE), base.languages)
        case "gpt-sovits":
            return Chosen(GptSovits(server(), voice, speed), GptSovits.LANGUAGES)
        case "openai":
            return Chosen(OpenAIVoice(server(), voice, speed))


def _plain(name: str) -> VoiceSettings:
    if name.endswith(".onnx") or piper_catalogue.NAME.fullmatch(name):
        return VoiceSettings(engine="piper", voice=_existing(name))
    if name.endswith(".bin") or kokoro.NAME.fullmatch(name):
        return VoiceSettings(engine="kokoro", voice=_existing(name))
    raise BadUsage(f"There is no voice called '{name}'. `sayso voices` lists them.")


def _existing(name: str) -> str:
    """A missing file is a mistake to correct, unlike a download that may work next time."""
    for file in [name, f"{name}.json"] if name.endswith(".onnx") else [name] if name.endswith(".bin") else []:
        if not Path(file).expanduser().is_file():
            raise BadUsage(f"The voice's file {file} is missing.")
    return name


def _piper(name: str, speed: float) -> Piper:
    piper = Piper(*piper_catalogue.voice_files(name), speed)
    list(piper.speak(Phrase("A")))  # the first run is slow
    return piper
