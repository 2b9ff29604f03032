"""The system prompt: who the assistant is, and which language it answers in."""

from sayso.config import Settings
from sayso.core.language import FALLBACK, codes, in_users_script, language
from sayso.core.locales import AUTO, TRADITIONAL


def system_prompt(settings: Settings) -> str:
    tag, persona = settings.language, settings.persona
    if persona.prompt:
        parts = [f"Your name is {persona.name}."] if persona.name and persona.name not in persona.prompt else []
        parts.append(persona.prompt)
    else:
        own = language(FALLBACK if tag == AUTO else tag).say("system_prompt")
        parts = [in_users_script(own, tag).replace("Sayso", persona.name or "Sayso")]
    # A data file's own prompt already asks for its language.
    if tag == AUTO:
        parts.append("Answer in the language and script of the user's latest message.")
    elif tag != FALLBACK and (persona.prompt or tag not in codes()):
        parts.append(f"Answer in {_english_name(tag)}.")
    return " ".join(parts)


def _english_name(tag: str) -> str:
    from babel import Locale

    return "Traditional Chinese" if tag == TRADITIONAL else str(Locale(FALLBACK).languages.get(tag, tag))
