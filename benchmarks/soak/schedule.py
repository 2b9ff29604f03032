"""Which scenes each leg plays, and how often."""

import random
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from signal import Signals

from benchmarks.soak import scenes
from benchmarks.soak.scenes import Scene

# Each comes once in so many of its leg's turns.
REMOTE = {
    scenes.time_of_day: 60,
    scenes.interruption: 30,
    scenes.stop: 120,
    scenes.clatter: 60,
    scenes.speech_in_clatter: 30,
    scenes.speech_from_afar: 60,
    scenes.timer_cancelled: 150,
    scenes.timer_rings: 300,
    scenes.tidy_and_undo: 150,
    scenes.call: 120,
    scenes.call_in_mid_reply: 200,
    scenes.sound_killed: 200,
    scenes.sound_killed_in_mid_reply: 200,
    scenes.remote_model_killed: 200,
    scenes.remote_model_killed_in_mid_reply: 200,
    scenes.disk_full: 300,
    scenes.disk_full_in_mid_reply: 300,
}
EMBEDDED = {
    scenes.embedded_model_killed: 15,
    scenes.embedded_model_killed_in_mid_reply: 15,
    scenes.embedded_model_killed_on_full_disk: 25,
}


@dataclass(frozen=True)
class Leg:
    name: str
    turns: int
    scenes: dict[Scene, int]
    embedded: bool
    ending: Signals

    def order(self, chance: random.Random, turns_taken: Callable[[], int]) -> Iterator[Scene]:
        """Each scene once, so that whatever it loads for good is loaded early. Then the rest, amid small talk."""
        yield from self.scenes
        again = [scene for scene, every in self.scenes.items() for _ in range(self.turns // every - 1)]
        chance.shuffle(again)
        start = turns_taken()
        for number, scene in enumerate([*again, None], 1):
            while turns_taken() < start + (self.turns - start) * number / (len(again) + 1):
                yield scenes.small_talk
            if scene:
                yield scene


def legs(turns: int) -> list[Leg]:
    embedded, last = max(5, turns // 20), 1
    return [
        Leg("remote", turns - embedded - last, REMOTE, False, Signals.SIGTERM),
        Leg("embedded", embedded, EMBEDDED, True, Signals.SIGTERM),
        Leg("killed", last, {}, True, Signals.SIGKILL),
    ]
