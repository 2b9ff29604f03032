"""Speaking with one voice and no other, so that its faults show."""

import asyncio
from pathlib import Path

from sayso.app import voices
from sayso.app.say import say, say_to_file
from sayso.config import Settings
from sayso.config.persona import find_name
from sayso.core.errors import BadUsage, SaysoError
from sayso.core.language import language, language_of
from sayso.engines.voices.polyglot import LocalVoices


async def preview(settings: Settings, name: str, text: str | None, output: Path | None) -> None:
    def fail(error: SaysoError) -> None:
        raise error

    code = language(settings.language).code
    if known := settings.personas.get(find_name(name, settings.personas) or ""):
        code = language(known.language or code).code
        name = known.voice or settings.mouth.voice or voices.own_name(code)
    local = LocalVoices(lambda code: voices.own_voice(code, settings.mouth.speed), fail)
    chosen = await asyncio.to_thread(voices.build, name, settings, local)
    code = code if chosen.speaks(code) else chosen.languages[0]
    if text and not chosen.speaks(code := language_of(text, code).code):
        raise BadUsage(f"{name} speaks only {', '.join(chosen.languages)}, and that text is in {code}.")
    text, settings = text or language(code).say("voice_sample"), settings.model_copy(update={"language": code})
    await (say_to_file(settings, text, output, chosen.voice) if output else say(settings, text, chosen.voice))
