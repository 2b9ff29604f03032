"""What waiting for the wake word costs in a quiet room.

`sayso talk --listen wake` runs on a private PulseAudio while real room tone plays into its microphone. The figure is
the processor time of the whole process over 20 s, as a share of one core, once the speaker has been closed for want
of use.
"""

import os
import subprocess
import sys
import tempfile
import time

import psutil

from sayso.core.clock import RATE
from tests.support import needs
from tests.support.model_server import ModelServer
from tests.support.pulse import SoundServer
from tests.support.spoken import recording
from tests.support.waiting import wait_until

SAYSO = [sys.executable, "-m", "sayso"]
SETTLING_S, SECONDS = 18, 20


def main() -> None:
    room = recording("noise/room-tone-1.flac")
    with tempfile.TemporaryDirectory() as home, SoundServer() as sound, ModelServer("Hello.") as model:
        os.environ.update(sound.env, SAYSO_HOME=home, SAYSO_LANGUAGE="en", SAYSO_MODEL__BASE_URL=model.url)
        subprocess.run(
            [*SAYSO, "wake", "enroll", *sorted(needs.shared("data/wake/jarvis").glob("*.flac"))[:3]], check=True
        )
        with psutil.Popen([*SAYSO, "talk", "--listen", "wake"], stdin=subprocess.PIPE) as talk:
            wait_until(sound.listeners, 60)
            sound.say(room[: SETTLING_S * RATE])
            began, used = time.monotonic(), sum(talk.cpu_times()[:2])
            sound.say(room[-SECONDS * RATE :])
            print(f"{(sum(talk.cpu_times()[:2]) - used) / (time.monotonic() - began):.1%} of a core")


if __name__ == "__main__":
    main()
