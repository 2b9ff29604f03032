"""Speaking a text outside a conversation."""

import asyncio
from pathlib import Path

from sayso.app import models
from sayso.audio import devices, files
from sayso.audio.playback import Speaker
from sayso.config import Settings
from sayso.core.clock import SPEAKER_RATE
from sayso.core.errors import BadUsage
from sayso.core.language import language
from sayso.core.tasks import beside
from sayso.mouth.speakable import speakable
from sayso.mouth.speech import Speech

# What the sound server still holds when the last sample has been handed to it.
DRAIN_S = 0.2


async def say(settings: Settings, text: str) -> None:
    speaker = Speaker()
    speech = _speech(settings, text, speaker)
    with devices.play(devices.choose("speaker", settings.audio.speaker), speaker.next_block):
        await speech.run()
        await asyncio.sleep(DRAIN_S)


async def say_to_file(settings: Settings, text: str, path: Path) -> None:
    speaker = Speaker()
    speech = _speech(settings, text, speaker)

    async def write() -> None:
        while True:
            file.write(speaker.next_block(speech.playback.written - speech.playback.played))
            await asyncio.sleep(0.01)

    with files.create(path, SPEAKER_RATE) as file:
        async with beside(write()):
            await speech.run()


def _speech(settings: Settings, text: str, speaker: Speaker) -> Speech:
    if not speakable(text):
        raise BadUsage("There is no word in that text to speak.")
    speech = Speech(models.voice(settings), language(settings.language), speaker)
    speech.add(text)
    speech.end()
    speech.playback.paused, speaker.connected = False, True
    return speech
