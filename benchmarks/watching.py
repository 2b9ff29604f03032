"""What watching the screen costs, under Xvfb, with a scripted vision model and a tiny detector.

    python -m benchmarks.watching still 1920 1080   an idle `sayso talk`, with watching off and then on
    python -m benchmarks.watching reply             the first sound of a reply, with watching on and off in turn

The cost of a still screen is the CPU time of Sayso and of the X server over 20 s, once the first picture has been
described. A reply is timed from the release of the talk key, over a 1920 by 1080 screen that changes before every
turn, with a screenshot due every 0.1 s and a vision model that is still answering when the key goes down.
"""

import asyncio
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
import psutil

from sayso import config
from sayso.app.unasked import unasked
from sayso.core.events import Latency
from sayso.desktop.keys import KeyEvent
from tests.support.model_server import ModelServer, Reply
from tests.support.page import served
from tests.support.screens import tiny_yolo, virtual_screen

STILL_S = 20
TURNS = 10


def configure(home: str, eyes: ModelServer, **watch: object) -> None:
    watch |= {"assume_unlocked": True, "detector": str(tiny_yolo(Path(home, "yolo.onnx")))}
    os.environ.update(SAYSO_WATCH=json.dumps(watch), SAYSO_VISION=json.dumps({"base_url": eyes.url, "name": "eyes"}))


def paint(pixels: Any, seed: int) -> None:
    height, width, _ = pixels.shape
    blocks = np.random.default_rng(seed).integers(0, 256, (height // 40, width // 40, 4), np.uint8)
    pixels[:] = blocks.repeat(40, 0).repeat(40, 1)


def still(home: str, width: int, height: int) -> None:
    with virtual_screen(home, width, height) as pixels, ModelServer() as chat, ModelServer("A desktop.") as eyes:
        paint(pixels, 0)
        os.environ.update(SAYSO_MODEL__BASE_URL=chat.url, SAYSO_MODEL__NAME="scripted")
        for enabled in (False, True):
            configure(home, eyes, enabled=enabled)
            command = [sys.executable, "-m", "sayso", "talk", "--json"]
            with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as sayso:
                next(line for line in sayso.stdout or () if ('"watching"' if enabled else "no audio device") in line)
                time.sleep(3)
                before, calls = cpu_s(), len(eyes.requests)
                time.sleep(STILL_S)
                share = (cpu_s() - before) / STILL_S
                print(f"Watching {enabled}: {share:.1%} of a core, {len(eyes.requests) - calls} model calls")
                sayso.communicate()


def cpu_s() -> float:
    return sum(sum(child.cpu_times()[:2]) for child in psutil.Process().children(recursive=True))


async def reply(home: str) -> None:
    taken: dict[bool, list[int]] = {False: [], True: []}
    with virtual_screen(home, 1920, 1080) as pixels, ModelServer(Reply("A desktop.", delay_s=1)) as eyes:
        async with served(Reply("Once upon a time, there was a fox.", delay_s=0.2, word_s=0.02)) as sayso:
            for turn, enabled in enumerate([False, True, True, False] * (TURNS // 2)):
                configure(home, eyes, enabled=enabled, every_s=0.1, describe_every_s=0.1)
                paint(pixels, turn)
                async with unasked(sayso.talk, config.load(), sayso.shared):
                    await asyncio.sleep(0.5)
                    with sayso.talk.events.watch() as queue:
                        sayso.talk.key(KeyEvent.DOWN)
                        await asyncio.sleep(sayso.speak("Tell me a story."))
                        sayso.talk.key(KeyEvent.UP)
                        while not isinstance(event := await queue.get(), Latency):
                            pass
                taken[enabled].append(event.first_sound_ms)
                sayso.talk.key(KeyEvent.CANCEL)
    for enabled, (_, *ms) in taken.items():
        print(f"Watching {enabled}: first sound after {statistics.median(ms):.0f} ms, {min(ms)} to {max(ms)}")
    print(f"{len(eyes.requests)} pictures were sent")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(SAYSO_HOME=home, SAYSO_LANGUAGE="en", PULSE_SERVER=f"unix:{home}/none")
        asyncio.run(reply(home)) if sys.argv[1] == "reply" else still(home, *map(int, sys.argv[2:]))
