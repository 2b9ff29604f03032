"""A rising chime for listening, and a falling one for done. The voice detector does not take pure tones for speech."""

import numpy as np

from sayso.audio.playback import Speaker
from sayso.core.clock import SPEAKER_RATE

PITCHES = (880, 1320)
LENGTH_S = 0.14
VOLUME = 0.2


def chime(speaker: Speaker, listening: bool) -> None:
    times = np.arange(round(LENGTH_S / len(PITCHES) * SPEAKER_RATE)) / SPEAKER_RATE
    notes = [VOLUME * np.sin(2 * np.pi * pitch * times) * np.hanning(len(times)) for pitch in PITCHES]
    if speaker.connected:
        speaker.rouse()
        speaker.chimes.write(np.concatenate(notes if listening else notes[::-1], dtype=np.float32))
