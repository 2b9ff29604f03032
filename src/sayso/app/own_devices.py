"""For commands that open a device themselves, and must be as polite about it as a conversation is."""

import asyncio
from collections.abc import AsyncIterator, Callable, Collection
from contextlib import asynccontextmanager

from sayso.app.desktop import HoldSources
from sayso.audio import devices
from sayso.audio.playback import Speaker
from sayso.audio.sound import DeviceSound, Listener
from sayso.config import Settings
from sayso.core.errors import SaysoError
from sayso.core.tasks import beside
from sayso.desktop import mute
from sayso.ear.holds import Hold
from sayso.ear.one_turn import NO_MICROPHONE

MUTE_POLL_S = 0.02
# A Sayso that is waiting for its wake word is no call. It lets go for us, as for any program.
OURSELVES = "Sayso"


@asynccontextmanager
async def unless_held(
    settings: Settings, kinds: Collection[str], refusal: Callable[[Hold], str]
) -> AsyncIterator[None]:
    """The block does not begin under a hold of these kinds, and one that comes later ends it with an error."""
    held = asyncio.Queue[Hold]()

    def on_holds(holds: tuple[Hold, ...]) -> None:
        for hold in holds:
            if hold.kind in kinds:
                held.put_nowait(hold)

    async def refuse() -> None:
        raise SaysoError(refusal(await held.get()))

    ignoring_us = settings.desktop.model_copy(update={"ignore": [*settings.desktop.ignore, OURSELVES]})
    sources = HoldSources(ignoring_us, on_holds)
    async with sources.watching():
        if not held.empty():
            await refuse()
        async with beside(refuse(), follow_mute(sources.hold_mute)):
            yield


async def follow_mute(on_change: Callable[[bool], None]) -> None:
    """`sayso mute` tells only the running Sayso, so other commands watch its file."""
    muted = None
    while True:
        if muted != (muted := mute.is_muted()):
            on_change(muted)
        await asyncio.sleep(MUTE_POLL_S)


async def require_microphone(settings: Settings) -> None:
    """Before any model is loaded."""
    if not await asyncio.to_thread(devices.devices, "microphone"):
        raise SaysoError(NO_MICROPHONE)
    await asyncio.to_thread(devices.choose, "microphone", settings.audio.microphone)


@asynccontextmanager
async def microphone(settings: Settings, listener: Listener) -> AsyncIterator[Speaker]:
    sound = DeviceSound(settings.audio, lambda _: None)
    sound.listen(True)
    async with beside(sound.run(listener)):
        await sound.ready()
        yield sound.speaker
