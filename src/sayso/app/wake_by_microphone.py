"""`sayso wake enroll` and `sayso wake test` with no files."""

import asyncio
from collections.abc import AsyncIterator, Callable

from sayso.app import wake
from sayso.app.listen import while_free_to_listen
from sayso.app.own_devices import microphone
from sayso.config import Settings
from sayso.core.clock import Samples
from sayso.core.errors import SaysoError
from sayso.ear.one_turn import NO_MICROPHONE
from sayso.ear.wake import takes
from sayso.ear.wake.spotter import Spotter
from sayso.ear.wake.word import Match, WakeWord
from sayso.mouth import earcons

BAD_TAKES = 3


class Blocks(AsyncIterator[Samples]):
    """A microphone's sound, to loop over."""

    def __init__(self) -> None:
        self._queue = asyncio.Queue[Samples | None]()

    def hear(self, block: Samples, device_number: int) -> None:
        self._queue.put_nowait(block)

    def lose_microphone(self) -> None:
        self._queue.put_nowait(None)

    async def __anext__(self) -> Samples:
        if (block := await self._queue.get()) is None:
            raise SaysoError(NO_MICROPHONE)
        return block


async def enrol(settings: Settings, prompt: Callable[[str], None], done: Callable[[WakeWord], None]) -> None:
    blocks, taken, bad = Blocks(), dict[str, Samples](), 0
    async with while_free_to_listen(settings):
        hearing = await asyncio.to_thread(wake.hearing, settings)
        async with microphone(settings, blocks) as speaker:
            await anext(blocks)
            while len(taken) < takes.FEWEST:
                name = f"take {len(taken) + 1}"
                prompt(f"Say your wake word ({name} of {takes.FEWEST}).")
                earcons.chime(speaker, listening=True)
                recording = await takes.record(blocks)
                try:
                    taken[name] = takes.cut(recording, name)
                except SaysoError as error:
                    if (bad := bad + 1) == BAD_TAKES:
                        raise
                    prompt(str(error))
    done(await asyncio.to_thread(wake.enrol, taken, hearing))


async def test(settings: Settings, prompt: Callable[[str], None], woke: Callable[[Match], None]) -> None:
    word, blocks = await asyncio.to_thread(wake.wake_word, settings), Blocks()
    spotter = Spotter(word)
    async with while_free_to_listen(settings), microphone(settings, blocks) as speaker:
        await anext(blocks)
        prompt(f"Say your wake word, and other things. It wakes at a score of {word.threshold:.2f}. Ctrl-C ends this.")
        async for block in blocks:
            spotter.hear(block)
            if look := spotter.look():
                match = await asyncio.to_thread(word.match, look.audio)
                if spotter.wakes(look.position, match):
                    earcons.chime(speaker, listening=True)
                    woke(match)
