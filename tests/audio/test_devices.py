import threading
from contextlib import closing

import numpy as np

from sayso.audio import devices
from sayso.core.clock import RATE
from tests.support.waiting import wait_until


def test_no_sound_is_lost_while_the_sound_server_is_kept_waiting(sound):
    blocks, tone = [], 0.5 * np.sin(np.arange(RATE) / 5)
    speaking = threading.Thread(target=sound.say, args=[np.concatenate([tone, 0 * tone])])
    with closing(devices.record(devices.choose("microphone", None), lambda block: blocks.append(block.copy()))):
        speaking.start()
        wait_until(lambda: np.any(blocks[:]))
        sound.stall(0.3)
        speaking.join()
        wait_until(lambda: not np.any(blocks[-20:]))
    assert np.square(blocks).sum() > 0.95 * np.square(tone).sum()
