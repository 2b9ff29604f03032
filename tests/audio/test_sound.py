import asyncio
from unittest import mock

import numpy as np

from sayso.audio import sound as module
from sayso.audio.sound import DeviceSound
from sayso.config.voice import AudioSettings
from sayso.core.tasks import beside
from tests.support.conversing import until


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
