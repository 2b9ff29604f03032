"""What the microphone hears: voices with the room's reverberation, over its noise."""

import functools
import random
import subprocess
import threading
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from sayso.core.clock import RATE, Samples
from tests.support.pulse import RAW, SoundServer
from tests.support.spoken import recording, recordings, speech

LONGEST_REMARK_S = 1.65
# By then either room's response has lost over 99% of its energy.
TAIL = RATE // 4


@dataclass(frozen=True)
class Clip:
    text: str
    sound: Samples


class Room:
    def __init__(self, server: SoundServer, chance: random.Random) -> None:
        self.server, self._chance = server, chance
        self._near, far = (recording(f"noise/rooms/{name}.flac")[:TAIL] for name in ("living-room", "seminar-room"))
        self._tone = recording("noise/room-tone-1.flac")
        self._dishes = recording("noise/dishes.flac")
        self._commands = {row["text"]: sound for sound, row in recordings("speech-en/commands")}
        read = recordings("speech-en/librispeech") + recordings("speech-en/accented")
        self._remarks = [
            Clip(row["text"], _reverberant(trimmed, response))
            for sound, row in read
            if row["seconds"] < 4 and len(trimmed := _trimmed(sound)) < LONGEST_REMARK_S * RATE
            for response in (self._near, far)
        ]
        self.request = functools.cache(self._request)

    def remark(self) -> Clip:
        """A real sentence that asks for no tool."""
        return self._chance.choice(self._remarks)

    def clatter(self, seconds: float) -> Samples:
        length = round(seconds * RATE)
        start = self._chance.randrange(len(self._dishes) - length)
        return self._dishes[start : start + length]

    def hum(self) -> None:
        """Plays the room's own noise, until the sound server is killed."""
        player = self.server.launch("pacat", "--device=room", *RAW, "--latency-msec=200", stdin=subprocess.PIPE)

        def feed() -> None:
            with suppress(OSError, ValueError):
                while True:
                    player.stdin.raw.write(self._tone.tobytes())

        threading.Thread(target=feed, daemon=True).start()

    def _request(self, text: str) -> Clip:
        """In a real voice, if there is a recording. Only in the living room, since a scene needs these very words."""
        sound = self._commands[text] if text in self._commands else speech(text)
        return Clip(text, _reverberant(_trimmed(sound), self._near))


def _reverberant(sound: Samples, response: Samples) -> Samples:
    heard = np.convolve(sound, response)
    return heard * (0.5 / np.abs(heard).max())


def _trimmed(sound: Samples) -> Samples:
    power = np.convolve(sound**2, np.ones(RATE // 50), "same")
    loud = np.flatnonzero(power > power.max() / 100)
    margin = RATE // 25
    return sound[max(0, loud[0] - margin) : loud[-1] + margin]
