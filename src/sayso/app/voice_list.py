"""The voices that a user can choose from, and keeping a choice in the config file."""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from sayso.app import voices
from sayso.config import Settings, loading
from sayso.config.editing import set_key
from sayso.config.persona import find_name
from sayso.config.voice import VoiceSettings
from sayso.core.errors import BadUsage, SaysoError
from sayso.core.language import codes, language
from sayso.engines import hub
from sayso.engines.voices import kokoro, openvoice, piper_catalogue

DEFAULT = "default"
LICENCES = {
    "piper": "As its maker says",
    "kokoro": "Apache-2.0",
    "openvoice": "MIT; the voice itself: as its speaker allows",
    "gpt-sovits": "MIT; the voice itself: as its speaker allows",
    "openai": "The server's terms",
}


@dataclass(frozen=True)
class Listed:
    name: str
    engine: str
    language: str
    """Empty if it has several."""
    licence: str
    in_use: bool


def listed(settings: Settings, code: str, notify: Callable[[str], object]) -> Iterator[Listed]:
    """The user's own voices and personas, then those on the hub for one language."""
    try:
        pipers = piper_catalogue.names(code)
    except hub.DownloadFailed as error:
        notify(f"{error}\nSo most of Piper's voices are left out.")
        pipers = [voices.own_name(code)] if code in codes() else []
    in_use = voices.chosen_name(settings) or ""
    with suppress(SaysoError):
        in_use = in_use or voices.own_name(language(settings.language).code)

    def row(name: str, engine: str, spoken: str, licence: str) -> Listed:
        return Listed(name, engine, spoken, licence, name.casefold() == in_use.casefold())

    for name, persona in settings.personas.items():
        chosen = name == find_name(settings.persona.name, settings.personas)
        yield Listed(name, "persona", persona.language or "", f"That of {persona.voice or 'the usual voice'}", chosen)
    for name, voice in settings.voices.items():
        yield row(name, voice.engine, ",".join(voice.languages), _licence(voice))
    for name, licence in zip(pipers, piper_catalogue.licences(pipers), strict=True):
        yield row(name, "piper", code, licence)
    for name in kokoro.SUGGESTED.split():
        if kokoro.accent(name).partition("-")[0] == code:
            yield row(name, "kokoro", code, LICENCES["kokoro"])


def add_voice(settings: Settings, name: str, fields: Mapping[str, str | list[str]], replace: bool) -> None:
    values = dict(fields)
    for key in values.keys() & {"voice", "clip", "model"}:
        # The config is read from any folder. A path that is not here may be one on the server.
        if re.search(r"[./\\]", str(values[key])) and (path := Path(str(values[key])).expanduser()).exists():
            values[key] = str(path.absolute())
    match values:
        case {"engine": "openvoice", "clip": str(clip)}:
            openvoice.read_clip(Path(clip))
        case {"engine": "piper" | "kokoro" as engine, "voice": str(voice)}:
            if voices.described(voice, Settings()).engine != engine:
                raise BadUsage(f"{voice} is not a voice for {engine}.")
    set_key(f"voices.{_free(name, settings.voices, replace)}", values)


def add_persona(settings: Settings, name: str, fields: Mapping[str, str], replace: bool) -> None:
    if "voice" in fields:
        fields = {**fields, "voice": _checked(fields["voice"], settings)}
    set_key(f"personas.{_free(name, settings.personas, replace)}", dict(fields))


def use(settings: Settings, name: str) -> str:
    """Selects a persona, a voice or the default, and says what came of it."""
    if persona := find_name(name, settings.personas):
        changes, said = {"persona.name": persona}, f"Sayso is now {persona}."
    elif name.casefold() == DEFAULT:
        changes, said = {"mouth.voice": ""}, "Each language now has its own voice."
        changes |= {"persona.name": ""} if find_name(settings.persona.name, settings.personas) else {}
    else:
        changes, said = {"mouth.voice": _checked(name, settings)}, f"The voice is now {name}."
    for key, value in changes.items():
        set_key(key, value)
        if variable := loading.variable_for(key):
            said = f"That is saved, but {variable} overrides it."
    if not persona and (own := loading.load().persona.voice):
        said = f"That is saved, but the persona speaks with {own}. `sayso voices use {DEFAULT}` leaves a persona."
    return said


def _checked(name: str, settings: Settings) -> str:
    voice = voices.described(name, settings)
    if name.endswith((".onnx", ".bin")):
        return str(Path(name).expanduser().absolute())
    if voice.engine == "kokoro":
        kokoro.accent(voice.voice or "")
    with suppress(hub.DownloadFailed):
        if voice.voice == name and voice.engine == "piper" and name not in piper_catalogue.names():
            raise BadUsage(f"Piper has no voice called {name}. `sayso voices` lists them.")
    return name


def _free(name: str, taken: Mapping[str, object], replace: bool) -> str:
    if not re.fullmatch(r"\w[\w -]{0,39}", name) or name.casefold() == DEFAULT:
        raise BadUsage(f"'{name}' cannot be a name. Use up to 40 letters, digits, spaces and hyphens.")
    old = find_name(name, taken)
    if old and not replace:
        raise BadUsage(f"There already is a {old}. Add --replace to overwrite it.")
    return old or name


def _licence(voice: VoiceSettings) -> str:
    if not voice.licence and voice.engine == "piper" and piper_catalogue.NAME.fullmatch(voice.voice or ""):
        return piper_catalogue.licences([voice.voice or ""])[0]
    return voice.licence or LICENCES[voice.engine]
