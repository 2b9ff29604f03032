import asyncio
from unittest import mock

import numpy as np
import pytest

from sayso.audio import sound as module
from sayso.audio.sound import DeviceSound
from sayso.config.voice import AudioSettings
from sayso.core.tasks import beside
from tests.support.waiting import until


async def test_the_speaker_is_closed_between_sounds_and_never_during_one(sound, monkeypatch):
    def is_open():
        return bool(sound.pactl("list", "short", "sink-inputs"))

    monkeypatch.setattr(module, "REST_AFTER_S", 0.1)
    notices = []
    devices = DeviceSound(AudioSettings(), notices.append)
    async with beside(devices.run(mock.Mock())):
        await devices.ready()
        await until(lambda: not is_open())
        playback = devices.speaker.playback()
        playback.write(np.full(4800, 0.1, np.float32))
        await until(is_open)
        await asyncio.sleep(0.4)
        assert is_open()
        playback.paused = False
        await until(lambda: playback.played == playback.written)
        playback.close()
        await until(lambda: not is_open())
    assert (devices.speaker.connected, notices) == (True, [])


@pytest.mark.parametrize("steps_between", range(4))
@pytest.mark.parametrize("change", [lambda devices: devices.speaker.rouse(), lambda devices: devices.listen(True)])
async def test_it_stops_even_if_told_to_just_as_something_changes(sound, change, steps_between):
    devices = DeviceSound(AudioSettings(), lambda _: None)
    running = asyncio.create_task(devices.run(mock.Mock()))
    await devices.ready()
    change(devices)
    for _ in range(steps_between):
        await asyncio.sleep(0)
    running.cancel()
    await asyncio.wait([running], timeout=5)
    assert running.cancelled()
    await until(lambda: not sound.listeners())
