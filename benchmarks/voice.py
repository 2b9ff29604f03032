"""The headline: the voice loop beside Pipecat, timed from outside by ../shared/tools/room.py.

    python -m benchmarks voice [SCENE...] [--turns N] [--plain] [--alone] [--figures FILE]

Each scene runs Sayso and then Pipecat 1.15 on the same clips, with the same scripted chat model (first word after
200 ms), Whisper base and Piper voice, in a private PulseAudio server. Sayso is hands-free, with the turn model that
Pipecat uses, and has everything switched on: its page is open in headless Chromium on the same cores, it watches a
1920 by 1080 screen that keeps changing, and it remembers 100,000 turns. --plain gives it its defaults and no memories.

reply, pauses, command, barge-in, echo, call   As room.py describes them; `pauses` is `reply` with slow speakers.
slow-tool   The first sound after asking for the weather, from a service that takes 1.5 s. Sayso only.
idle        Processor time and memory while listening to a quiet room. Sayso only.
embedded    Replies from the embedded model, by Sayso's own latency events. Sayso only.

Each scene's figures replace its earlier ones in docs/speed.json, and docs/speed.svg is drawn from that file.
Needs uv, and Debian's pulseaudio, pulseaudio-utils, portaudio19-dev, libasound2-plugins, xvfb and chromium.
"""

import argparse
import asyncio
import itertools
import json
import os
import signal
import statistics
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, nullcontext
from datetime import date
from pathlib import Path
from typing import Any

import numpy as np
import psutil

from benchmarks import _chart
from benchmarks._scratch import SAYSO, configure, give_memory, scratch_home, weather_service
from benchmarks.watching import paint
from sayso.core import folders
from sayso.core.clock import RATE
from sayso.engines.voices.piper_catalogue import voice_files
from tests.support.model_server import ModelServer
from tests.support.needs import SHARED
from tests.support.page import chromium
from tests.support.pulse import SoundServer
from tests.support.screens import virtual_screen
from tests.support.spoken import recording, recordings
from tests.support.waiting import wait_until

Figures = dict[str, Any]

TOOLS, SPEECH = SHARED / "tools", SHARED / "data/speech-en"
PEER = folders.cache() / "pipecat"
COMMANDS = ["set-a-timer-for-3-hours-and-10-minutes", "whats-the-date", "set-a-timer-for-5-minutes", "timer-status"]
ROOM_SCENES = {
    "reply": ["reply"],
    "pauses": ["reply", "--clips", *sorted(SPEECH.glob("pauses/*.flac"))],
    "command": ["command", "--clips", *(SPEECH / f"commands/{name}.flac" for name in COMMANDS)],
    "barge-in": ["barge-in"],
    "echo": ["echo"],
    "call": ["call"],
    "slow-tool": ["command", "--clips", *(SPEECH / f"commands/whats-the-{w}.flac" for w in ("weather", "temperature"))],
}
SAYSO_ONLY = ("slow-tool", "idle", "embedded")
HEADLINE = ["reply", "command", "barge-in", "slow-tool"]
EACH_TURN = ("ms", "heard")
SLOW_TOOL_S, REPAINT_S = 1.5, 2


def install_peer() -> None:
    if not (PEER / "whisper").exists():
        subprocess.run(["uv", "venv", "--clear", "--python", "3.11", PEER], check=True)
        pipecat = "pipecat-ai[whisper,piper,openai,local]==1.15.0"
        subprocess.run(["uv", "pip", "install", "--compile-bytecode", "--python", PEER, pipecat], check=True)
        subprocess.run(["uv", "run", TOOLS / "whisper_to_ct2.py", "openai/whisper-base", PEER / "whisper"], check=True)


def events(log: Path, kind: str) -> list[dict[str, Any]]:
    whole = log.read_text(encoding="utf-8").split("\n")[:-1]
    return [event for line in whole if line.startswith("{") and (event := json.loads(line))["event"] == kind]


@contextmanager
def everything_on(log: Path) -> Iterator[None]:
    """For a Sayso that prints to `log`. Fails if its page did not follow it, or it never looked at the screen."""
    ready, over = threading.Event(), threading.Event()

    async def keep_company() -> int:
        async with chromium() as browser:
            tab = await browser.new_page()
            ready.set()
            while not (served := events(log, "web_ready")):
                if over.wait(0.2):
                    return 0
            await tab.goto(served[0]["url"])
            for seed in itertools.count(1):
                paint(pixels, seed)
                if await asyncio.to_thread(over.wait, REPAINT_S):
                    break
            return await tab.locator("#lines .reply").count()

    give_memory(100_000)
    with virtual_screen(log.parent, 1920, 1080) as pixels, ModelServer("A desktop.") as eyes:
        configure(watch={"enabled": True, "assume_unlocked": True}, web={"port": 0})
        configure(vision={"base_url": eyes.url, "name": "scripted"})
        with ThreadPoolExecutor() as thread:
            shown = thread.submit(asyncio.run, keep_company())
            wait_until(lambda: ready.is_set() or shown.done(), 60)
            try:
                yield
            finally:
                over.set()
    assert shown.result() or not events(log, "reply"), "The page showed no reply."
    assert eyes.requests, "Sayso never looked at the screen."


def in_room(scene: str, turns: int, agent: list[object], log: object = os.devnull) -> Figures:
    command = [sys.executable, TOOLS / "room.py", *ROOM_SCENES[scene], "--turns", turns, "--log", log, "--", *agent]
    # room.py ends its sound server and the agent on SIGINT alone, so no other signal may reach it.
    with subprocess.Popen(list(map(str, command)), stdout=subprocess.PIPE, start_new_session=True) as room:
        try:
            printed, _ = room.communicate()
        finally:
            room.send_signal(signal.SIGINT)
    if room.returncode:
        raise SystemExit(f"room.py failed in the scene {scene}.")
    *each, summary = map(json.loads, printed.splitlines())
    del summary["scene"]
    return summary | {"ms": [turn.get("ms") for turn in each], "heard": [turn.get("heard") for turn in each]}


@contextmanager
def listening(talk: list[str], log: Path) -> Iterator[tuple[SoundServer, Any]]:
    with SoundServer() as sound, log.open("w") as printed:
        process = sound.launch(*talk, stdin=subprocess.PIPE, stdout=printed, text=True)
        wait_until(sound.listeners, 300)
        time.sleep(3)
        yield sound, process
        process.communicate("/quit\n")


def idle(talk: list[str], log: Path, seconds: int = 20) -> Figures:
    quiet = np.resize(recording("noise/room-tone-1.flac"), seconds * RATE)
    with ModelServer() as model, listening(["env", f"SAYSO_MODEL__BASE_URL={model.url}", *talk], log) as (sound, sayso):
        process = psutil.Process(sayso.pid)
        process.cpu_percent()
        sound.say(quiet)
        return {"percent_of_a_core": process.cpu_percent(), "mb": process.memory_info().rss >> 20}


def embedded(talk: list[str], log: Path, turns: int) -> Figures:
    clips = [clip for clip, row in recordings("speech-en/librispeech") if row["seconds"] < 6][:turns]
    with listening(talk, log) as (sound, sayso):
        for clip in clips:
            sound.say(clip)
            time.sleep(4)
            print("/stop", file=sayso.stdin, flush=True)
    times = [event["first_sound_ms"] for event in events(log, "latency")]
    return {"median_ms": statistics.median(times), "ms": times}


def time_sayso(scene: str, turns: int, plain: bool) -> Figures:
    talk = [*SAYSO, "talk", "--listen", "vad", "--json", *([] if plain else ["--web"])]
    with scratch_home() as home, weather_service(SLOW_TOOL_S):
        (log := home / "events.jsonl").touch()
        with nullcontext() if plain else everything_on(log):
            if scene not in ROOM_SCENES:
                return idle(talk, log) if scene == "idle" else embedded(talk, log, turns)
            figures = in_room(scene, turns, ["env", "SAYSO_MODEL__BASE_URL={model_url}", *talk], log)
        if scene == "slow-tool":
            figures["answered"] = sum("Bergen" in reply["text"] for reply in events(log, "reply"))
        return figures


def time_pipecat(scene: str, turns: int) -> Figures:
    voice, _ = voice_files("en_US-ljspeech-medium")
    return in_room(
        scene, turns, [PEER / "bin/python", TOOLS / "pipecat_peer.py", "{model_url}", PEER / "whisper", voice]
    )


def record(file: Path, agent: str, scene: str, figures: Figures) -> None:
    print(f"{scene}, {agent}: {json.dumps(figures)}", flush=True)
    kept = json.loads(file.read_bytes()) if file.exists() else {}
    kept.setdefault(agent, {})[scene] = {key: figures[key] for key in figures if key not in EACH_TURN} | {
        "date": date.today()
    }
    file.write_text(json.dumps(kept, indent=1, default=str) + "\n", encoding="utf-8")
    if chart := _chart.draw(kept.get("sayso", {}), kept.get("pipecat", {})):
        file.with_suffix(".svg").write_text(chart, encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("scenes", nargs="*", default=HEADLINE, help=f"default: {' '.join(HEADLINE)}")
    parser.add_argument("--turns", type=int, default=15)
    parser.add_argument("--plain", action="store_true", help="no page, no watching and no memories")
    parser.add_argument("--alone", action="store_true", help="leave Pipecat out")
    parser.add_argument("--figures", type=Path, default=Path(__file__).parents[1] / "docs/speed.json")
    options = parser.parse_args()
    if unknown := set(options.scenes) - {*ROOM_SCENES, *SAYSO_ONLY}:
        parser.error(f"there is no scene called {', '.join(unknown)}")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    install_peer()
    os.environ["SAYSO_EAR__TURN_MODEL"] = str(next(PEER.rglob("smart-turn-v3*.onnx")))
    for scene in options.scenes:
        ours = time_sayso(scene, options.turns, options.plain)
        record(options.figures, "sayso-plain" if options.plain else "sayso", scene, ours)
        if not (options.alone or scene in SAYSO_ONLY):
            record(options.figures, "pipecat", scene, theirs := time_pipecat(scene, options.turns))
            if scene != "echo" and "median_ms" in ours and "median_ms" in theirs:
                print(f"{scene}: {theirs['median_ms'] / ours['median_ms']:.1f}x")


if __name__ == "__main__":
    main()
