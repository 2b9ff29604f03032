"""A long conversation with everything going wrong, to see that nothing hangs, grows or is lost.

    python -m benchmarks.soak [TURNS]

A real `sayso talk --listen vad --json` listens through a private PulseAudio server while one core is kept busy. Short
real clips are played in a reverberant room over its noise; requests that the recordings lack are spoken by Piper.
Sayso's home, the user's files and the temporary folder lie on a 64 MB tmpfs. One home serves three legs: most turns
go to a scripted remote model, a twentieth to the embedded model, and a last few end in SIGKILL. `schedule.py` says how
often each scene comes; 50 turns meet them all. Sayso speaks at 1.5 times its usual speed, to save time.

It exits with 1, and keeps the events, standard error and the database, unless all of this holds:

- Each turn gets a spoken answer in time: a failure while its model is down, and otherwise never.
- Each scene has come to its point at least once.
- The database holds every finished turn, in order.
- Each file keeps its checksum, and is back in its place after an undo.
- In the first leg, memory, threads and open files are flat from just after each scene's first showing to the end.
  A run of under 60 turns may be too short for that, and then says so.
- Sayso prints no traceback, and ends on SIGTERM. No child outlives it, even after SIGKILL.

A clip that is misheard is counted, and is no fault, but must be answered all the same. One that gives no words is
followed by a clear sentence: if that gives none either, Sayso has gone deaf. After a recovery, the first
sentence must be heard.

Needs Linux with user namespaces, and Debian's pulseaudio, pulseaudio-utils, dbus and libasound2-plugins.
"""

import argparse
import json
import shutil
import signal
import statistics
import sys
import tempfile
import time
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from benchmarks.soak import ledger
from benchmarks.soak.scenes import Scene
from benchmarks.soak.schedule import Leg, legs
from benchmarks.soak.subject import Event, Miss, Size, Subject
from benchmarks.soak.user import TRIES, Retake, User
from benchmarks.soak.world import HOME, World, open_world

# A first run downloads the models.
START_S = 600
# Pools of threads, and the allocator, fill slowly even when nothing leaks.
MOST_GROWTH = Size(mb=40, threads=3, files=3, children=0)
MOST_NOT_HEARD = 0.05
MISSES_IN_A_ROW = 5


@dataclass
class Soak:
    world: World
    logs: Path
    checksums: list[str]
    began: float = field(default_factory=time.monotonic)
    tally: Counter[str] = field(default_factory=Counter)
    played: Counter[str] = field(default_factory=Counter)
    misses: list[str] = field(default_factory=list)
    events: dict[str, list[Event]] = field(default_factory=dict)
    sizes: list[Size] = field(default_factory=list)

    def run(self, leg: Leg) -> None:
        model = {} if leg.embedded else {"SAYSO_MODEL__BASE_URL": self.world.model.url}
        sayso = Subject(self.world.disk.enter, self.world.env | model, self.logs / leg.name)
        self.events[leg.name] = sayso.events
        try:
            sayso.expect("the microphone to open", START_S, self.world.room.server.listeners)
            self._converse(leg, User(self.world, sayso, leg.embedded, self.tally))
            time.sleep(0.5)  # the last turn is written just after its end
        except Miss as miss:
            self.miss(f"the {leg.name} leg was given up: {miss}")
        finally:
            for survivor in sayso.end(leg.ending):
                self.miss(f"still running after {leg.ending.name}: {survivor}")
        if "Traceback" in sayso.errors.read_text():
            self.miss(f"the {leg.name} leg printed a traceback")

    def miss(self, text: str) -> None:
        self.misses.append(f"turn {self.tally['turns']}: {text}")
        print("MISS at", self.misses[-1], flush=True)

    def _converse(self, leg: Leg, user: User) -> None:
        in_a_row = shown = 0
        for number, scene in enumerate(leg.order(self.world.chance, lambda: user.turns), 1):
            in_a_row = 0 if self._play(scene, user) else in_a_row + 1
            if in_a_row == MISSES_IN_A_ROW or not user.sayso.alive:
                raise Miss("Sayso does not recover")
            size = user.sayso.size()
            if not leg.embedded and number >= len(leg.scenes):
                self.sizes.append(size)
            if user.turns >= shown + max(10, leg.turns // 20):
                shown, seconds = user.turns, round(time.monotonic() - self.began)
                print(f"{seconds} s, {self.tally['turns']} turns, {len(self.misses)} missed: {size}", flush=True)

    def _play(self, scene: Scene, user: User) -> bool:
        """Whether it passed with no fault."""
        name, misses = scene.__name__, len(self.misses)
        for _ in range(TRIES):
            user.sayso.note(name)
            try:
                scene(user)
                self.played[name] += 1
                break
            except Retake:
                self.tally["scenes begun again"] += 1
                user.sayso.type("/stop")
                user.wait_for_quiet()
            except Miss as miss:
                self.miss(f"{name}: {miss}")
                user.sayso.note(f"miss: {miss}")
                user.sayso.type("/stop")
                break
        if (now := sorted(self.world.checksums().values())) != self.checksums:
            self.miss(f"{name}: a file was lost or changed")
            self.checksums = now
        return len(self.misses) == misses

    def judge(self, plan: list[Leg]) -> dict[str, object]:
        """Checks what only the whole run shows, and gives the summary."""
        for part in (self.world.disk.outside / HOME).glob("sayso.db*"):
            shutil.copy(part, self.logs)
        said = [line for events in self.events.values() for line in ledger.finished(events)]
        if lost := ledger.lost(said, ledger.stored(self.logs / "sayso.db")):
            self.miss(f"the database lacks {len(lost)} of {len(said)} lines, such as {lost[:5]}")

        if never := [scene.__name__ for leg in plan for scene in leg.scenes if not self.played[scene.__name__]]:
            self.miss(f"these scenes never passed: {', '.join(never)}")
        if self.tally["not heard"] > max(2, MOST_NOT_HEARD * self.tally["turns"]):
            self.miss(f"{self.tally['not heard']} clips gave no words")

        return {
            "minutes": round((time.monotonic() - self.began) / 60, 1),
            **self.tally,
            "scenes passed": self.played,
            "lines said": len(said),
            "lines lost": len(lost),
            "size": self._judge_growth(),
            "first sound ms": {name: _first_sound(events) for name, events in self.events.items()},
            "misses": self.misses,
        }

    def _judge_growth(self) -> object:
        """Compares the medians of the first and the last fifth."""
        if not (fifth := len(self.sizes) // 5):
            return "not judged: too few turns"
        windows = self.sizes[:fifth], self.sizes[-fifth:]
        early, last = (Size(*map(statistics.median, zip(*window, strict=True))) for window in windows)
        for name, before, after, allowed in zip(Size._fields, early, last, MOST_GROWTH, strict=True):
            if after - before > allowed:
                self.miss(f"{name} grew from {before} to {after}")
        return {"early": early._asdict(), "last": last._asdict()}


def _first_sound(events: list[Event]) -> dict[str, int]:
    times = [event["first_sound_ms"] for event in events if event["event"] == "latency"]
    return {"median": round(statistics.median(times)), "worst": max(times)} if times else {}


def main(plan: list[Leg]) -> int:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    logs = Path(tempfile.mkdtemp(prefix="soak"))
    with open_world() as world:
        run = Soak(world, logs, sorted(world.checksums().values()))
        try:
            for leg in plan:
                run.run(leg)
        except KeyboardInterrupt:
            run.miss("the soak was stopped before its end")
        print(json.dumps(run.judge(plan), indent=2))
    if run.misses:
        print(f"The events, standard error and the database are in {logs}")
        return 1
    shutil.rmtree(logs)
    return 0


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("turns", type=int, nargs="?", default=50)
    sys.exit(main(legs(parser.parse_args().turns)))
