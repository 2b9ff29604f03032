"""Settings of the ear, the mouth and their devices."""

from typing import Literal, Self

from pydantic import Field, model_validator

from sayso.config.persona import LanguageTag
from sayso.config.section import Section, UserPath

ListenMode = Literal["ptt", "vad", "wake"]
Engine = Literal["piper", "kokoro", "openvoice", "gpt-sovits", "openai"]
NEEDS: dict[Engine, tuple[str, ...]] = {
    "piper": ("voice",),
    "kokoro": ("voice",),
    "openvoice": ("clip",),
    "gpt-sovits": ("clip",),
    "openai": ("base_url", "model", "voice"),
}
URL = "^(?i)https?://"
KEY_NAME = "The environment variable or keyring entry with the server's key. Unset: the provider's usual one."


class AudioSettings(Section):
    microphone: str | None = Field(None, description="Part of a name from `sayso devices`. Unset: the default one.")
    speaker: str | None = Field(None, description="Part of a name from `sayso devices`. Unset: the default one.")


class EarSettings(Section):
    listen: ListenMode = Field("ptt", description="Push-to-talk, hands-free, or after the wake word.")
    model: str | None = Field(
        None,
        description="Whisper's size (tiny, base, small, medium, large-v3-turbo), a repository or a folder; or the "
        "server's model. Unset: the language's own size.",
    )
    base_url: str | None = Field(
        None, pattern=URL, description="An OpenAI-compatible server to send speech to. Unset: none leaves Sayso."
    )
    api_key_name: str | None = Field(None, description=KEY_NAME)
    turn_model: UserPath | None = Field(None, description="A Smart Turn v3 file. Unset: it is downloaded.")
    keep_audio: bool = Field(False, description="Save each turn's audio under `recordings` in Sayso's home.")


class MouthSettings(Section):
    speak: bool = Field(True, description="Speak replies as well as showing them.")
    voice: str | None = Field(
        None, description="A name from `sayso voices`, or a Piper .onnx or Kokoro .bin file. Unset: the language's own."
    )
    speed: float = Field(1, ge=0.5, le=2, description="How fast the voice speaks.")


class VoiceSettings(Section):
    engine: Engine = Field(description="What makes the sound.")
    voice: str | None = Field(
        None,
        description="piper, kokoro: a name or a file. openai: the server's voice. openvoice: the voice to recolour.",
    )
    base_url: str | None = Field(None, pattern=URL, description="The server. For gpt-sovits, unset: port 9880 here.")
    model: str | None = Field(
        None, description="openai: the server's model. kokoro, openvoice: a repository or folder with the model."
    )
    api_key_name: str | None = Field(None, description=KEY_NAME)
    clip: str | None = Field(
        None, description="A recording of the voice to clone. For gpt-sovits: 3 to 10 s, and a path on the server."
    )
    clip_text: str = Field("", description="gpt-sovits: the words in the clip.")
    clip_language: LanguageTag | None = Field(None, description="gpt-sovits: their language. Unset: by their script.")
    gpt_weights: str | None = Field(None, description="gpt-sovits: a fine-tuned .ckpt file on the server.")
    sovits_weights: str | None = Field(None, description="gpt-sovits: a fine-tuned .pth file on the server.")
    languages: tuple[LanguageTag, ...] = Field((), description="What it is used for. Unset: all that it can speak.")
    licence: str | None = Field(None, description="The terms that you have it on, for `sayso voices` to show.")
    timeout_s: float = Field(15, gt=0, le=600, description="How long to wait for a server's next sound.")

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        if missing := [name for name in NEEDS[self.engine] if not getattr(self, name)]:
            raise ValueError(f"the engine {self.engine} needs {' and '.join(missing)}")
        return self
