"""How fast the desktop side lets go of the microphone, and what it costs meanwhile.

A child process runs `Desktop` and a bare capture stream, with no models, on a private sound server
and bus. Release is the time from launching `parec` to the server's report that the child's stream is
gone; return, from ending `parec` to the report of the child's new one. Idle cost is the child's
processor time while muted. `python -m benchmarks.desktop listen` runs the child alone.
"""

import asyncio
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable

import miniaudio
import psutil
import pulsectl

from sayso.app.desktop import Desktop
from sayso.config import load
from tests.support.dbus import PrivateBus
from tests.support.pulse import SoundServer
from tests.support.waiting import wait_until

CALLS = 10
IDLE_S = 8


async def listen() -> None:
    device = None

    def follow(holds: object) -> None:
        nonlocal device
        if holds and device:
            device.close()
            device = None
        elif not holds and not device:
            device = miniaudio.CaptureDevice(nchannels=1, sample_rate=16_000, buffersize_msec=10)
            next(discard := (None for _ in iter(int, 1)))
            device.start(discard)

    async def answer(_: object) -> dict[str, object]:
        return {}

    desktop = Desktop(load().desktop, on_holds=follow, on_key=id, on_notice=id, answer=answer)
    async with desktop.running():
        follow(desktop.holds)
        await asyncio.Event().wait()


def ms_until(pulse: pulsectl.Pulse, start: float, condition: Callable[[set[str]], bool]) -> float:
    while not condition({stream.proplist.get("application.process.id") for stream in pulse.source_output_list()}):
        time.sleep(0.001)
    return (time.perf_counter() - start) * 1000


def command_ms(*words: str) -> float:
    start = time.perf_counter()
    subprocess.run([sys.executable, "-m", "sayso", *words], capture_output=True, check=True)
    return (time.perf_counter() - start) * 1000


def measure(kind: str) -> dict[str, object]:
    with SoundServer(kind) as sound, pulsectl.Pulse(server=sound.address) as pulse:
        child = sound.launch(sys.executable, "-m", "benchmarks.desktop", "listen")
        wait_until(sound.listeners)
        releases, returns = [], []
        for _ in range(CALLS):
            start = time.perf_counter()
            with sound.call():
                releases.append(ms_until(pulse, start, lambda pids: str(child.pid) not in pids))
                time.sleep(1.1)
            returns.append(ms_until(pulse, time.perf_counter(), lambda pids: str(child.pid) in pids))
            time.sleep(0.2)
        press = statistics.median(command_ms("press") for _ in range(7))
        command_ms("mute")
        idle = psutil.Process(child.pid).cpu_percent(IDLE_S)
        command_ms("unmute")
    return {
        "server": kind,
        "release_ms": round(statistics.median(releases), 1),
        "worst_release_ms": round(max(releases), 1),
        "return_ms": round(statistics.median(returns), 1),
        "press_ms": round(press),
        "idle_percent_of_a_core": idle,
    }


if __name__ == "__main__":
    if sys.argv[1:] == ["listen"]:
        asyncio.run(listen())
    with tempfile.TemporaryDirectory() as home, PrivateBus() as bus:
        os.environ.update(SAYSO_HOME=home, DBUS_SESSION_BUS_ADDRESS=bus.address, DBUS_SYSTEM_BUS_ADDRESS=bus.address)
        for kind in ("pulseaudio", "pipewire"):
            print(json.dumps(measure(kind)), flush=True)
