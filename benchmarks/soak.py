"""A long conversation through a real sound server, to see that nothing hangs or grows.

    python -m benchmarks.soak [TURNS]

Short real clips are played in a reverberant room over a noise floor, with a scripted chat model. Every fifth reply is
interrupted, every 25th turn is followed by a call, and every 70th by killing the sound server. Each line gives the
turns played and answered so far, and the process's memory, threads and open files.
"""

import itertools
import json
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter

import numpy as np
import psutil

from benchmarks.voice import TALK
from tests.support.model_server import ModelServer, Reply
from tests.support.pulse import SoundServer, wait_until
from tests.support.spoken import recording, recordings


def in_a_room(clip: np.ndarray, room: np.ndarray, noise: np.ndarray) -> np.ndarray:
    sound = np.convolve(clip, room)
    return sound * (0.5 / np.abs(sound).max()) + noise[: len(sound)]


def main(turns: int) -> None:
    room, noise = recording("noise/rooms/living-room.flac")[:4000], recording("noise/room-tone-1.flac")
    clips = [in_a_room(clip, room, noise) for clip, row in recordings("speech-en/librispeech") if row["seconds"] < 3]
    seen: Counter[str] = Counter()
    with (
        SoundServer() as sound,
        ModelServer(Reply("I agree.", word_s=0.02)) as model,
        tempfile.TemporaryDirectory() as home,
    ):
        env = sound.env | {"SAYSO_HOME": home, "SAYSO_MODEL__BASE_URL": model.url}
        talk = psutil.Popen(TALK, env=env, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        events = (json.loads(line) for line in talk.stdout)
        threading.Thread(target=seen.update, args=[(each.get("state", each["event"]) for each in events)]).start()
        try:
            answered = 0
            for turn, clip in zip(range(1, turns + 1), itertools.cycle(clips)):
                wait_until(sound.listeners, 120)
                replies = seen["reply"]
                sound.say(clip)
                deadline = time.monotonic() + 5
                while seen["reply"] == replies and time.monotonic() < deadline:
                    time.sleep(0.02)
                answered += seen["reply"] > replies
                time.sleep(0.8 if turn % 5 else 0)
                if turn % 25 == 0:
                    with sound.call():
                        time.sleep(1.5)
                if turn % 70 == 0:
                    sound.kill()
                    sound.start()
                if turn % max(1, turns // 10) == 0:
                    size = {"mb": talk.memory_info().rss >> 20, "threads": talk.num_threads(), "files": talk.num_fds()}
                    print(json.dumps({"turns": turn, "answered": answered} | size), flush=True)
        finally:
            talk.terminate()
            print("exit status", talk.wait(10), dict(seen))


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 1000)
