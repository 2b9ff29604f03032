"""The microphone and the far side of a call, on one timeline."""

import asyncio
import dataclasses
import sys
import time
from collections import deque
from collections.abc import Callable, Sequence
from typing import Any

import miniaudio
import numpy as np

from sayso.audio import devices
from sayso.audio.streams import Stream
from sayso.core.clock import BLOCK, RATE, Samples
from sayso.core.tasks import beside, set_within
from sayso.desktop.linux.monitor import default_monitor
from sayso.ear.meeting.tape import Tape

BLOCKS_PER_S = RATE // BLOCK
# The tape waits this long for an input that is late. After that, the input has had a gap.
LATE_BLOCKS = 3 * BLOCKS_PER_S
WRITE_EVERY_S = 0.5
# Two channels fill a WAV file's 4 GB in 18 hours.
LONGEST_H = 12
SPEAKER_POLL_S = 1


class Track:
    """One input. While it is closed or lost, its part of the timeline is silence."""

    def __init__(self, name: str | None, notify: Callable[[str], None]) -> None:
        self.stream = Stream("microphone", name, self._record, notify)
        self.stream.want(True)
        self.next_block = 0
        self._blocks: deque[tuple[int, Samples]] = deque()

    async def run(self) -> None:
        await self.stream.run()

    def take(self, start: int, end: int) -> Samples:
        sound = np.zeros((end - start, BLOCK), np.float32)
        while self._blocks and self._blocks[0][0] < end:
            number, block = self._blocks.popleft()
            if number >= start:
                sound[number - start] = block
        return sound.ravel()

    def _record(self, device: devices.Device) -> Any:
        flowing = False

        def deliver(block: Samples) -> None:
            nonlocal flowing
            if not flowing or _now() - self.next_block > LATE_BLOCKS:
                self.next_block = max(self.next_block, _now())
            self.stream.alive = flowing = True
            self._blocks.append((self.next_block, block))
            self.next_block += 1

        return devices.record(device, deliver)


class Monitor(Track):
    """What the default speaker plays. It follows a headset that is plugged in later."""

    def __init__(self, source: str, notify: Callable[[str], None]) -> None:
        super().__init__(None, notify)
        self._source = source

    async def run(self) -> None:
        async with beside(self.stream.run()):
            while True:
                await asyncio.sleep(SPEAKER_POLL_S)
                if (source := await asyncio.to_thread(default_monitor)) and source != self._source:
                    self._source = source
                    self.stream.want(False)
                    await asyncio.sleep(0.05)
                    self.stream.want(True)

    def _record(self, device: devices.Device) -> Any:
        # To miniaudio, a sound server's device is its name.
        name = miniaudio.ffi.new("ma_device_id *")
        miniaudio.ffi.buffer(name)[: len(self._source.encode())] = self._source.encode()
        return super()._record(dataclasses.replace(device, id=name))


def far_side(name: str | None, notify: Callable[[str], None]) -> Track | None:
    if name:
        devices.choose("microphone", name)
        return Track(name, notify)
    source = default_monitor() if sys.platform == "linux" else None
    return Monitor(source, notify) if source else None


async def record(tracks: Sequence[Track], tape: Tape, stop: asyncio.Event) -> None:
    async def write_up_to(end: int) -> None:
        while (start := first + tape.frames // BLOCK) < end:
            frames = np.stack([track.take(start, min(end, start + BLOCKS_PER_S)) for track in tracks], axis=1)
            await asyncio.to_thread(tape.write, frames)

    first = _now()
    async with beside(*(track.run() for track in tracks)):
        while not stop.is_set() and tape.frames < LONGEST_H * 3600 * RATE:
            await write_up_to(max(_now() - LATE_BLOCKS, min(track.next_block for track in tracks)))
            await set_within(stop, WRITE_EVERY_S)
    await write_up_to(max(track.next_block for track in tracks))


def _now() -> int:
    return int(time.monotonic() * BLOCKS_PER_S)
