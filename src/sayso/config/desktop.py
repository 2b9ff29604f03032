"""Settings of calls, the screen lock and the push-to-talk key."""

import string
import sys
from typing import Annotated, Self

from pydantic import AfterValidator, Field, StringConstraints, model_validator

from sayso.config.section import Section

MODIFIERS = ("ctrl", "alt", "shift", "super")
KEYS = {"space", "comma", "period", *string.ascii_lowercase, *string.digits, *(f"f{n}" for n in range(1, 21))}
_ALIASES = {"control": "ctrl", "option": "alt", "cmd": "super", "win": "super", ",": "comma", ".": "period"}

# Ctrl+Alt is AltGr on Windows, and with Space it changes the input source on macOS. On Linux it is
# Shift that is taken: with Ctrl or Alt it often switches the keyboard layout.
_FREE_MODIFIERS = "ctrl+alt" if sys.platform == "linux" else "ctrl+alt+shift"

_NOT_CALLS = (
    *("obs", "obs64", "com.obsproject.obs-studio"),
    *("easyeffects", "pulseeffects", "noisetorch", "krisp", "ai.krisp.krispMac", "NVIDIA Broadcast"),
    *("voicemeeter", "voicemeeterpro", "voicemeeter8", "voicemeeter8x64"),
    *("org.gnome.VolumeControl", "org.PulseAudio.pavucontrol", "SystemSettings", "com.apple.CoreSpeech"),
)


def _standard_chord(text: str) -> str:
    """`Alt + Ctrl + Space` becomes `ctrl+alt+space`."""
    if not text:
        return text
    *modifiers, key = (_ALIASES.get(part, part) for part in map(str.strip, text.lower().split("+")))
    if key not in KEYS or not set(modifiers) <= set(MODIFIERS):
        raise ValueError(f"write any of {', '.join(MODIFIERS)} and one of a-z, 0-9, f1-f20, space, comma, period")
    if set(modifiers) <= {"shift"} and not key[1:].isdigit():
        raise ValueError("you could no longer type with that key: add ctrl, alt or super")
    return "+".join([*(name for name in MODIFIERS if name in modifiers), key])


Chord = Annotated[str, AfterValidator(_standard_chord)]
Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]


class DesktopSettings(Section):
    ignore: tuple[Text, ...] = Field(_NOT_CALLS, description="Programs that may record without it counting as a call.")
    call_phrases: tuple[Text, ...] = Field((), description="More phrases that mark a notification as a call.")
    listen_when_locked: bool = Field(False, description="Keep listening while the screen is locked.")
    speak_key: Chord = Field(f"{_FREE_MODIFIERS}+space", description="Hold to speak, in any window. Empty: no key.")
    add_key: Chord = Field(f"{_FREE_MODIFIERS}+comma", description="Hold to add to what you just said.")
    cancel_key: Chord = Field(f"{_FREE_MODIFIERS}+period", description="Cancel the turn or the reply.")

    @model_validator(mode="after")
    def _keys_differ(self) -> Self:
        chords = [chord for chord in (self.speak_key, self.add_key, self.cancel_key) if chord]
        if len(set(chords)) < len(chords):
            raise ValueError("speak_key, add_key and cancel_key must differ")
        return self
