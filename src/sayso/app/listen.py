"""Listening for one turn, outside a conversation."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

from sayso.app import models
from sayso.app.own_devices import microphone, require_microphone, unless_held
from sayso.app.say import DRAIN_S
from sayso.audio.playback import Speaker
from sayso.config import Settings
from sayso.ear.gate import not_listening
from sayso.ear.one_turn import OneTurn
from sayso.mouth import earcons


@asynccontextmanager
async def while_free_to_listen(settings: Settings) -> AsyncIterator[None]:
    async with unless_held(settings, ("call", "lock", "mute"), not_listening):
        await require_microphone(settings)
        yield


async def listen(
    settings: Settings,
    seconds: float | None,
    notify: Callable[[str], None],
    report: Callable[[dict[str, object]], None],
) -> None:
    """The words are reported at once, while the closing cue still sounds."""
    async with while_free_to_listen(settings):
        recogniser, turns = await asyncio.gather(
            asyncio.to_thread(models.recogniser, settings), asyncio.to_thread(models.turns, settings, notify)
        )
        turn = OneTurn(recogniser, turns, seconds)
        async with microphone(settings, turn) as speaker:
            report(await between_cues(turn, speaker))
            await asyncio.sleep(earcons.LENGTH_S + DRAIN_S)


async def between_cues(turn: OneTurn, speaker: Speaker) -> dict[str, object]:
    """Nobody is listened to unawares, so without a speaker there is no listening."""
    await turn.begun.wait()
    if not speaker.connected:
        turn.fail("There is no speaker to sound the cue on, and Sayso does not listen without it.")
    earcons.chime(speaker, listening=True)
    said = await turn.heard()
    earcons.chime(speaker, listening=False)
    return {"heard": True, "text": said.transcript, "language": said.language} if said else {"heard": False, "text": ""}
