"""A microphone and a speaker with the echo between them cancelled: real ones, or files."""

import asyncio
import itertools
from collections.abc import Callable
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from sayso.audio import devices, files
from sayso.audio.echo import SILENCE, EchoCanceller
from sayso.audio.playback import Speaker
from sayso.audio.streams import Stream
from sayso.config.voice import AudioSettings
from sayso.core.clock import BLOCK, RATE, SPEAKER_RATE, Samples
from sayso.core.tasks import set_within

# An open stream costs power even when it is silent, and on some systems keeps the computer from sleeping.
REST_AFTER_S = 15


class Listener(Protocol):
    def hear(self, block: Samples, device_number: int) -> None: ...

    def lose_microphone(self) -> None: ...


class Sound(Protocol):
    speaker: Speaker

    def listen(self, wanted: bool) -> None:
        """Opens or closes the microphone."""

    async def run(self, listener: Listener) -> None: ...

    async def ready(self) -> None:
        """Returns once it is known whether there is a speaker."""


class DeviceSound:
    def __init__(self, settings: AudioSettings, notify: Callable[[str], None]) -> None:
        self.speaker = Speaker()
        self._microphone = Stream("microphone", settings.microphone, self._record, notify, self._lose_microphone)
        self._output = Stream("speaker", settings.speaker, self._play, notify, self._lose_speaker)
        self._output.want(True)
        self._echo = EchoCanceller()
        self._listening = False
        self._loop = asyncio.get_running_loop()

    def listen(self, wanted: bool) -> None:
        self._listening = wanted
        self._microphone.want(wanted)

    async def run(self, listener: Listener) -> None:
        self._listener = listener
        async with asyncio.TaskGroup() as group:
            group.create_task(self._output.run())
            group.create_task(self._microphone.run())
            group.create_task(self._rest_between_sounds())

    async def ready(self) -> None:
        await self._output.tried.wait()

    async def _rest_between_sounds(self) -> None:
        while True:
            self.speaker.roused.clear()
            roused = await set_within(self.speaker.roused, REST_AFTER_S)
            if self.speaker.connected and not (roused or self.speaker.in_use):
                self._output.want(False)
                await self.speaker.roused.wait()
                self._output.want(True)

    def _lose_microphone(self) -> None:
        self._listener.lose_microphone()

    def _lose_speaker(self) -> None:
        self.speaker.connected = False

    def _record(self, device: devices.Device) -> Any:
        def deliver(block: Samples) -> None:
            self._microphone.alive = True
            self._loop.call_soon_threadsafe(self._hear, block, self._echo.reference())

        stream = devices.record(device, deliver)
        self._echo.restart()
        return stream

    def _hear(self, block: Samples, reference: Samples) -> None:
        if self._listening:
            for cleaned in self._echo.clean(block, reference):
                self._listener.hear(cleaned, self._microphone.number)

    def _play(self, device: devices.Device) -> Any:
        def next_block(count: int) -> Samples:
            self._output.alive = True
            self._echo.played(block := self.speaker.next_block(count))
            return self.speaker.with_chimes(block)

        stream = devices.play(device, next_block)
        self._echo.relearn()
        self.speaker.connected = True
        return stream


class FileSound:
    """Plays one file into the ear in real time, and records the speaker into another on the same timeline."""

    def __init__(self, source: Path, target: Path) -> None:
        self.speaker = Speaker()
        self.speaker.connected = True
        self.exhausted = asyncio.Event()
        blocks = files.in_blocks(files.read(source), BLOCK)
        # Reading a block now reports a broken file before the output is created.
        self._blocks = itertools.chain([next(blocks)], blocks)
        self._target = files.create(target, SPEAKER_RATE)

    def listen(self, wanted: bool) -> None:
        pass

    async def ready(self) -> None:
        pass

    async def run(self, listener: Listener) -> None:
        loop, echo = asyncio.get_running_loop(), EchoCanceller()
        due = loop.time()
        with self._target:
            while True:
                if (block := next(self._blocks, None)) is None:
                    block = np.zeros(BLOCK, np.float32)
                    self.exhausted.set()
                for cleaned in echo.clean(block, SILENCE):
                    listener.hear(cleaned, devices.DEFAULT_DEVICE)
                self._target.write(self.speaker.with_chimes(self.speaker.next_block(len(SILENCE))))
                due += BLOCK / RATE
                await asyncio.sleep(due - loop.time())
