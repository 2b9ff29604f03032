"""`sayso talk`: a conversation with the terminal as its face."""

import asyncio
import sys
from pathlib import Path

from sayso.app.mind import open_mind
from sayso.app.talk import open_talk
from sayso.audio.devices import devices
from sayso.audio.sound import FileSound
from sayso.cli import keyboard
from sayso.cli.transcript import Transcript
from sayso.config import Settings
from sayso.core.events import Events
from sayso.core.tasks import beside


async def talk(settings: Settings, files: tuple[Path, Path] | None, as_json: bool) -> None:
    events, transcript = Events(), Transcript(as_json)
    with events.watch() as queue:
        async with (
            beside(transcript.follow(queue)),
            open_talk(settings, events, open_mind(settings, events.notify), files) as talk,
        ):
            if isinstance(talk.sound, FileSound):
                await talk.sound.exhausted.wait()
                await talk.settle()
                return
            has_microphone = bool(await asyncio.to_thread(devices, "microphone"))
            if not has_microphone:
                events.notify("There is no audio device to listen on. Type your messages instead.")
            if not keyboard.has_input():
                if has_microphone:
                    await asyncio.Event().wait()
            elif sys.stdin.isatty() and sys.stdout.isatty() and not as_json:
                await keyboard.from_terminal(talk, transcript)
            else:
                await keyboard.from_pipe(talk)
