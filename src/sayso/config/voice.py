"""Settings of the ear, the mouth and their devices."""

from typing import Literal

from pydantic import Field

from sayso.config.section import Section, UserPath

ListenMode = Literal["ptt", "vad", "wake"]


class AudioSettings(Section):
    microphone: str | None = Field(None, description="Part of a name from `sayso devices`. Unset: the default one.")
    speaker: str | None = Field(None, description="Part of a name from `sayso devices`. Unset: the default one.")


class EarSettings(Section):
    listen: ListenMode = Field("ptt", description="Push-to-talk, hands-free, or after the wake word.")
    model: str | None = Field(
        None, description="Whisper's size (tiny, base, small, medium, large-v3-turbo), or a repository or folder."
    )
    turn_model: UserPath | None = Field(None, description="A Smart Turn v3 file. Unset: it is downloaded.")
    keep_audio: bool = Field(False, description="Save each turn's audio under `recordings` in Sayso's home.")


class MouthSettings(Section):
    speak: bool = Field(True, description="Speak replies as well as showing them.")
    voice: str | None = Field(None, description="A Piper voice's name or .onnx file. Unset: the language's own.")
    speed: float = Field(1, ge=0.5, le=2, description="How fast the voice speaks.")


class PersonaSettings(Section):
    prompt: str | None = Field(None, description="Who the assistant is, and how it answers.")
