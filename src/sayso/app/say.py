"""Speaking a text outside a conversation."""

import asyncio
from pathlib import Path

from sayso.app import models
from sayso.app.own_devices import unless_held
from sayso.audio import devices, files
from sayso.audio.playback import Speaker
from sayso.config import Settings
from sayso.core.clock import SPEAKER_RATE
from sayso.core.errors import BadUsage
from sayso.core.language import main_language
from sayso.core.tasks import beside
from sayso.ear.holds import Hold
from sayso.engines.voices.protocol import Voice
from sayso.mouth.speakable import speakable
from sayso.mouth.speech import Speech

# What the sound server still holds when the last sample has been handed to it.
DRAIN_S = 0.2
SILENCING = ("call", "meeting")


def not_speaking(hold: Hold) -> str:
    return f"Not speaking, because of {hold}."


def check_speakable(text: str) -> None:
    if not speakable(text):
        raise BadUsage("There is no word in that text to speak.")


async def say(settings: Settings, text: str, voice: Voice | None = None) -> None:
    speaker = Speaker()
    speech = await _speech(settings, text, speaker, voice)
    async with unless_held(settings, SILENCING, not_speaking):
        device = await asyncio.to_thread(devices.choose, "speaker", settings.audio.speaker)
        with await asyncio.to_thread(devices.play, device, speaker.next_block):
            await speech.run()
            await asyncio.sleep(DRAIN_S)


async def say_to_file(settings: Settings, text: str, path: Path, voice: Voice | None = None) -> None:
    speaker = Speaker()
    speech = await _speech(settings, text, speaker, voice)

    async def write() -> None:
        while True:
            file.write(speaker.next_block(speech.playback.written - speech.playback.played))
            await asyncio.sleep(0.01)

    with files.create(path, SPEAKER_RATE) as file:
        async with beside(write()):
            await speech.run()


async def _speech(settings: Settings, text: str, speaker: Speaker, voice: Voice | None) -> Speech:
    check_speakable(text)
    spoken = main_language(speakable(text), settings.language)
    in_that_language = settings.model_copy(update={"language": spoken.code})
    voice = voice or await asyncio.to_thread(models.voice, in_that_language, must_speak=True)
    speech = Speech(voice, spoken, speaker)
    speech.add(text)
    speech.end()
    speech.playback.paused, speaker.connected = False, True
    return speech
