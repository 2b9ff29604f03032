"""`sayso talk`: a conversation with the terminal as its face."""

import asyncio
import sys
from pathlib import Path

from sayso.app.mind import open_mind, open_shared
from sayso.app.talk import Talk, open_talk
from sayso.audio.devices import devices
from sayso.audio.sound import FileSound
from sayso.cli import keyboard
from sayso.cli.transcript import Transcript
from sayso.config import Settings
from sayso.core.events import Events
from sayso.core.tasks import beside


async def talk(settings: Settings, files: tuple[Path, Path] | None, web: bool, as_json: bool) -> None:
    events, transcript = Events(), Transcript(as_json)
    with events.watch() as queue:
        async with beside(transcript.follow(queue)), open_shared(settings, events.notify) as shared:
            opening = open_talk(settings, events, open_mind(settings, events.notify, shared), files)
            if web:
                from sayso.web.serving import with_page

                opening = with_page(opening, settings, events, shared)
            async with opening as talk:
                await _until_the_end(talk, transcript, web, as_json)


async def _until_the_end(talk: Talk, transcript: Transcript, web: bool, as_json: bool) -> None:
    if isinstance(talk.sound, FileSound):
        await talk.sound.exhausted.wait()
        await talk.settle()
        return
    has_microphone = bool(await asyncio.to_thread(devices, "microphone"))
    if not has_microphone:
        talk.events.notify("There is no audio device to listen on. Type your messages instead.")
    if not keyboard.has_input():
        if has_microphone or web:
            await asyncio.Event().wait()
    elif sys.stdin.isatty() and sys.stdout.isatty() and not as_json:
        await keyboard.from_terminal(talk, transcript)
    else:
        await keyboard.from_pipe(talk)
