"""Settings of who the assistant is, and which language it speaks."""

from collections.abc import Iterable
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


def find_name(name: str | None, known: Iterable[str]) -> str | None:
    """As it is written among the `known`. Variables lose its case, and people do not mind it."""
    return next((each for each in known if each.casefold() == (name or "").casefold()), None)


def _filled_in(chosen: PersonaSettings, settings: ValidationInfo) -> PersonaSettings:
    personas = settings.data.get("personas", {})
    name = find_name(chosen.name, personas)
    return chosen.model_copy(update=personas[name].model_dump(exclude_none=True)) if name else chosen


def _personas_language(tag: str, settings: ValidationInfo) -> str:
    return getattr(settings.data.get("persona"), "language", None) or tag


# A validator sees only the fields above its own, so the order is: personas, persona, language.
ChosenPersona = Annotated[PersonaSettings, AfterValidator(_filled_in)]
ChosenLanguage = Annotated[LanguageTag, AfterValidator(_personas_language), Field(validate_default=True)]
