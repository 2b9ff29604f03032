"""For commands that open a device themselves, and must be as polite about it as a conversation is."""

import asyncio
from collections.abc import AsyncIterator, Callable, Collection, Mapping
from contextlib import asynccontextmanager
from typing import Any

from sayso.app.desktop import Desktop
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

    async def unasked(_: dict[str, Any]) -> Mapping[str, object]:
        return {}

    async def follow_mute() -> None:
        while True:  # `sayso mute` tells only the running Sayso.
            desktop.hold_mute(mute.is_muted())
            await asyncio.sleep(MUTE_POLL_S)

    changes = {"speak_key": "", "add_key": "", "cancel_key": "", "ignore": [*settings.desktop.ignore, OURSELVES]}
    keyless = settings.desktop.model_copy(update=changes)
    desktop = Desktop(keyless, on_holds=on_holds, on_key=lambda _: None, on_notice=lambda _: None, answer=unasked)
    async with desktop.watching():
        if not held.empty():
            await refuse()
        async with beside(refuse(), follow_mute()):
            yield


def require_microphone(settings: Settings) -> None:
    """Before any model is loaded."""
    if not devices.devices("microphone"):
        raise SaysoError(NO_MICROPHONE)
    devices.choose("microphone", settings.audio.microphone)


@asynccontextmanager
async def microphone(settings: Settings, listener: Listener) -> AsyncIterator[Speaker]:
    sound = DeviceSound(settings.audio, lambda _: None)
    sound.listen(True)
    async with beside(sound.run(listener)):
        await sound.ready()
        yield sound.speaker
