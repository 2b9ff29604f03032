"""`sayso talk`: a conversation with the terminal as its face."""

import asyncio
import sys
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager, nullcontext
from dataclasses import dataclass
from pathlib import Path

from sayso.app.mind import Shared, open_mind, open_shared
from sayso.app.talk import Talk, open_talk
from sayso.audio.devices import devices
from sayso.audio.sound import FileSound
from sayso.bridges.relay import Relay
from sayso.cli import keyboard
from sayso.cli.transcript import Transcript
from sayso.config import Settings
from sayso.core.events import Events
from sayso.mind.turn import Mind


@dataclass(frozen=True)
class Partner:
    """Who gets the user's words. By default it is Sayso's own mind."""

    agent: str | None
    with_audio_path: bool
    ear_only: bool


async def talk(settings: Settings, partner: Partner, files: tuple[Path, Path] | None, web: bool, as_json: bool) -> None:
    events, transcript = Events(), Transcript(as_json)
    async with transcript.following(events), open_shared(settings, events.notify) as shared:
        mind = _open_partner(partner, settings, events.notify, shared)
        opening = open_talk(settings, events, mind, files, defer_voice=partner.ear_only)
        if web:
            from sayso.web.serving import with_page

            opening = with_page(opening, settings, events, shared)
        async with opening as talk, _unasked(talk, settings, shared):
            await _until_the_end(talk, transcript, web, as_json)


def _unasked(talk: Talk, settings: Settings, shared: Shared) -> AbstractAsyncContextManager[None]:
    if not (settings.watch.enabled or settings.speak_first.enabled):
        return nullcontext()
    from sayso.app.unasked import unasked

    return unasked(talk, settings, shared)


def _open_partner(
    partner: Partner, settings: Settings, notify: Callable[[str], None], shared: Shared
) -> AbstractAsyncContextManager[Mind]:
    if partner.ear_only:
        return nullcontext(Relay(settings.language))
    if partner.agent is not None:
        from sayso.bridges.choosing import open_agent

        return open_agent(partner.agent, settings, notify, partner.with_audio_path)
    return open_mind(settings, notify, shared)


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
    elif sys.stdin.isatty() and sys.stdout and sys.stdout.isatty() and not as_json:
        await keyboard.from_terminal(talk, transcript, has_microphone)
    else:
        await keyboard.from_pipe(talk)
