"""A wake word to test with, and a gate that is fed as fast as its models allow."""

import asyncio
import functools

import numpy as np
import soxr

from sayso.app import wake
from sayso.audio import files
from sayso.audio.playback import Speaker
from sayso.core.clock import BLOCK, RATE
from sayso.core.events import Events
from sayso.ear.ear import Ear
from sayso.ear.gate import Gate
from sayso.ear.heard import Utterance
from sayso.ear.wake import takes
from sayso.ear.wake.attention import Attention
from sayso.ear.wake.word import WakeWord
from tests.support.spoken import ENGLISH, recogniser, recording, silence

FOLLOW_UP_S = 2


def jarvis(number):
    """Each number is another speaker, cut off where the word ends."""
    return takes.cut(recording(f"wake/jarvis/jarvis-{number:02}.flac"), "jarvis")[: -takes.AFTER]


@functools.cache
def three_takes():
    return [np.pad(jarvis(number), (0, takes.AFTER)) for number in range(3)]


@functools.cache
def word():
    return WakeWord(three_takes(), wake.hearing(ENGLISH, recogniser()))


class Rig:
    def __init__(self, mode="wake"):
        self.told, self.notices, self.cues, self.open, self.replying = [], [], [], False, False
        self.speaker = Speaker()
        ear = Ear(recogniser(), None, Events(), self.told.append)
        self.attention = Attention(ear, self.speaker, self, Events(), self.cues.append, FOLLOW_UP_S)
        self.attention.learn(word())
        self.gate = Gate(ear, self.attention, mode, functools.partial(setattr, self, "open"), self.notices.append)

    def give_way(self):
        pass

    @property
    def turns(self):
        return [each.event.transcript.lower().rstrip(".?") for each in self.told if isinstance(each, Utterance)]

    async def hear(self, *sounds, played=False):
        """With `played`, the sound comes from Sayso's speaker, and none of its echo is cancelled."""
        for block in files.in_blocks(sounds, BLOCK):
            self.speaker.recent.append(soxr.resample(block, RATE, 3 * RATE) * played)
            self.gate.hear(block, 0)
            await asyncio.sleep(0)
            while self.attention.sentry.busy:
                await asyncio.sleep(0.001)

    async def pause(self):
        """Until the turn, if there is one, has been delivered."""
        await self.hear(silence(0.5))
        while self.gate.busy:
            await self.hear(silence(0.05))
            await asyncio.sleep(0.01)
