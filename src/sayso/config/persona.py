"""Settings of who the assistant is, and which language it speaks."""

from typing import Annotated

from pydantic import AfterValidator, Field, ValidationInfo

from sayso.config.section import Section
from sayso.core.locales import language_tag

LanguageTag = Annotated[str, AfterValidator(language_tag)]


class Persona(Section):
    prompt: str | None = Field(None, description="Who the assistant is, and how it answers.")
    voice: str | None = Field(None, description="Its voice, in place of `mouth.voice`.")
    language: LanguageTag | None = Field(None, description="Its language, in place of `language`.")


class PersonaSettings(Persona):
    name: str | None = Field(None, description="What it is called. A name under `personas` brings that one's settings.")


def _filled_in(chosen: PersonaSettings, settings: ValidationInfo) -> PersonaSettings:
    for name, persona in settings.data.get("personas", {}).items():
        if name.casefold() == (chosen.name or "").casefold():
            return chosen.model_copy(update=persona.model_dump(exclude_none=True))
    return chosen


def _personas_language(tag: str, settings: ValidationInfo) -> str:
    return getattr(settings.data.get("persona"), "language", None) or tag


# A validator sees only the fields above its own, so the order is: personas, persona, language.
ChosenPersona = Annotated[PersonaSettings, AfterValidator(_filled_in)]
ChosenLanguage = Annotated[LanguageTag, AfterValidator(_personas_language), Field(validate_default=True)]
