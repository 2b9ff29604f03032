"""What the microphone hears: voices with a room's reverberation, over its noise."""

import functools
import random
import subprocess
import threading
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from sayso.core.clock import RATE, Samples, samples
from sayso.engines.vad import WINDOW, VoiceDetector
from tests.support.pulse import RAW, SoundServer
from tests.support.spoken import recording, recordings, speech

LONGEST_REMARK_S = 1.75
# By then either room's response has lost over 99% of its energy.
TAIL_S = 0.25
# About 24 dB over the room's noise.
LEVEL = 0.08


@dataclass(frozen=True)
class Clip:
    text: str
    sound: Samples


class Room:
    def __init__(self, server: SoundServer, chance: random.Random) -> None:
        self.server, self._chance = server, chance
        self._tone, self._dishes = recording("noise/room-tone-1.flac"), recording("noise/dishes.flac")
        self._commands = {row["text"]: sound for sound, row in recordings("speech-en/commands")}
        read = recordings("speech-en/librispeech") + recordings("speech-en/accented")
        short = [Clip(row["text"], _trimmed(sound)) for sound, row in read if row["seconds"] < 3.5]
        self._remarks = [
            clip for clip in short if len(clip.sound) < samples(LONGEST_REMARK_S) and "forget" not in clip.text
        ]
        named = recordings("wake/jarvis")[:10] + recordings("wake/negatives")
        self._names = [
            Clip(row["text"], _trimmed(sound)) for sound, row in named if row["text"] and len(row["text"].split()) < 3
        ]

    def name(self) -> Clip:
        """A word or two in a real voice: the shortest turn there is."""
        return _in_room(self._chance.choice(self._names), "living-room")

    def remark(self, room: str = "living-room") -> Clip:
        """A real sentence that asks for no tool."""
        return _in_room(self._chance.choice(self._remarks), room)

    def request(self, text: str) -> Clip:
        """In a real voice, if there is a recording of these words."""
        sound = _trimmed(self._commands[text]) if text in self._commands else speech(text)
        return _in_room(Clip(text, sound), "living-room")

    def clatter(self, length: int) -> Samples:
        start = self._chance.randrange(len(self._dishes) - length)
        return self._dishes[start : start + length]

    def hum(self) -> None:
        """Plays the room's own noise, until the sound server is killed."""
        words = "--device=room", *RAW, "--latency-msec=200"
        player = self.server.launch("pacat", *words, stdin=subprocess.PIPE, stderr=subprocess.DEVNULL)

        def feed() -> None:
            with suppress(OSError, ValueError):
                while True:
                    player.stdin.raw.write(self._tone.tobytes())

        threading.Thread(target=feed, daemon=True).start()


@functools.cache
def _response(room: str) -> Samples:
    return recording(f"noise/rooms/{room}.flac")[: samples(TAIL_S)]


def _in_room(clip: Clip, room: str) -> Clip:
    size = len(clip.sound) + len(_response(room))
    heard = np.fft.irfft(np.fft.rfft(clip.sound, size) * np.fft.rfft(_response(room), size), size)
    return Clip(clip.text, heard * min(LEVEL / heard.std(), 0.9 / np.abs(heard).max()))


def _trimmed(sound: Samples) -> Samples:
    """Not by loudness, since some recordings open with the click of a key."""
    detector = VoiceDetector()
    starts = [at for at in range(0, len(sound), WINDOW) if detector.chance(sound[at : at + WINDOW]) > 0.5]
    return sound[max(0, starts[0] - RATE // 10) : starts[-1]]
