"""The voice loop beside Pipecat, timed from outside by ../shared/tools/room.py.

    python -m benchmarks.voice [SCENE...] [--turns N] [--alone]

Each scene runs Sayso and then Pipecat 1.15 on the same clips, with the same scripted chat model (first word after
200 ms), Whisper base and Piper voice, in a private PulseAudio server. Sayso runs with default settings in an empty
home, hands-free. Its turn model is the file that Pipecat uses. `idle` gives processor time and memory while
listening to a quiet room, and `embedded` times replies from the embedded model by Sayso's own latency events.

Needs uv, and Debian's pulseaudio, pulseaudio-utils, portaudio19-dev and libasound2-plugins.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time

import numpy as np
import psutil

from sayso.core import folders
from sayso.core.clock import RATE
from sayso.engines.voices.piper_catalogue import voice_files
from tests.support.model_server import ModelServer
from tests.support.needs import SHARED
from tests.support.pulse import SoundServer, wait_until
from tests.support.spoken import recording, recordings

TOOLS, SPEECH = SHARED / "tools", SHARED / "data/speech-en"
PEER = folders.cache() / "pipecat"
TALK = [sys.executable, "-m", "sayso", "talk", "--listen", "vad", "--json"]
COMMANDS = ["set-a-timer-for-3-hours-and-10-minutes", "whats-the-date", "set-a-timer-for-5-minutes", "timer-status"]
ROOM_SCENES = {
    "reply": ["reply"],
    "pauses": ["reply", "--clips", *sorted(SPEECH.glob("pauses/*.flac"))],
    "command": ["command", "--clips", *(SPEECH / f"commands/{name}.flac" for name in COMMANDS)],
    "barge-in": ["barge-in"],
    "echo": ["echo"],
    "call": ["call"],
}


def install_peer() -> None:
    if not (PEER / "whisper").exists():
        subprocess.run(["uv", "venv", "--clear", "--python", "3.11", PEER], check=True)
        pipecat = "pipecat-ai[whisper,piper,openai,local]==1.15.0"
        subprocess.run(["uv", "pip", "install", "--compile-bytecode", "--python", PEER, pipecat], check=True)
        subprocess.run(["uv", "run", TOOLS / "whisper_to_ct2.py", "openai/whisper-base", PEER / "whisper"], check=True)


def in_room(scene: str, turns: int, agent: list[object]) -> dict[str, object]:
    command = [sys.executable, TOOLS / "room.py", *ROOM_SCENES[scene], "--turns", turns, "--", *agent]
    *each, summary = map(json.loads, subprocess.check_output(list(map(str, command))).splitlines())
    return summary | {"scene": scene, "ms": [turn["ms"] for turn in each if "ms" in turn]}


def idle(seconds: int = 20) -> dict[str, object]:
    quiet = np.resize(recording("noise/room-tone-1.flac"), seconds * RATE)
    with SoundServer() as sound, ModelServer() as model:
        env = sound.env | {"SAYSO_MODEL__BASE_URL": model.url}
        talk = psutil.Process(sound.launch(*TALK, env=env, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL).pid)
        wait_until(sound.listeners, 120)
        time.sleep(2)
        talk.cpu_percent()
        sound.say(quiet)
        return {"scene": "idle", "percent_of_a_core": talk.cpu_percent(), "mb": talk.memory_info().rss >> 20}


def embedded(turns: int) -> dict[str, object]:
    clips = [clip for clip, row in recordings("speech-en/librispeech") if row["seconds"] < 6][:turns]
    with SoundServer() as sound:
        talk = sound.launch(*TALK, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        wait_until(sound.listeners, 300)
        time.sleep(3)
        for clip in clips:
            sound.say(clip)
            time.sleep(4)
            print("/stop", file=talk.stdin, flush=True)
        events = [json.loads(line) for line in talk.communicate("/quit\n")[0].splitlines()]
    times = [event["first_sound_ms"] for event in events if event["event"] == "latency"]
    return {"scene": "embedded", "median_ms": statistics.median(times), "ms": times}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("scenes", nargs="*", default=[*ROOM_SCENES, "idle", "embedded"])
    parser.add_argument("--turns", type=int, default=15)
    parser.add_argument("--alone", action="store_true", help="leave Pipecat out")
    options = parser.parse_args()
    install_peer()
    os.environ["SAYSO_EAR__TURN_MODEL"] = str(next(PEER.rglob("smart-turn-v3*.onnx")))
    sayso = ["env", "SAYSO_MODEL__BASE_URL={model_url}", *TALK]
    voice, _ = voice_files("en_US-ljspeech-medium")
    pipecat = [PEER / "bin/python", TOOLS / "pipecat_peer.py", "{model_url}", PEER / "whisper", voice]
    for scene in options.scenes:
        with tempfile.TemporaryDirectory() as home:
            os.environ["SAYSO_HOME"] = home
            if scene not in ROOM_SCENES:
                print("sayso  ", json.dumps(idle() if scene == "idle" else embedded(options.turns)), flush=True)
                continue
            print("sayso  ", json.dumps(ours := in_room(scene, options.turns, sayso)), flush=True)
        if not options.alone:
            print("pipecat", json.dumps(theirs := in_room(scene, options.turns, pipecat)), flush=True)
            if scene != "echo" and ours["ms"] and theirs["ms"]:
                print(f"{scene}: {theirs['median_ms'] / ours['median_ms']:.1f}x")


if __name__ == "__main__":
    main()
