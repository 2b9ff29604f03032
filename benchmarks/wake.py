"""How often the wake word is heard, and how often it is heard wrongly.

    python -m benchmarks.wake [--rounds N] [MORE_NEGATIVES...]

Each word in ../shared/data/wake is enrolled from many random choices of three takes, out of a pool of twelve. Every
other take then goes through the product's own spotter three times: as recorded, with dishes or background noise
10 dB under the word, and with a command straight after it. False wakes are counted on each kind of sound in
`_wake_negatives`, and on any files or folders given, and are the mean over the enrolments.

What each look scores against each take is kept in the system's temporary folder, so a run that is cut short goes on
where it stopped. Delete that folder after changing anything but the threshold.
"""

import argparse
import copy
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks._wake_negatives import DATA, WORDS, Clip, as_recorded, kinds, read, recordings, with_noise
from sayso.app import wake
from sayso.config import load
from sayso.core.clock import RATE, Samples, loudness
from sayso.ear.wake import takes
from sayso.ear.wake.spotter import Spotter
from sayso.ear.wake.word import SHORTEST_WINDOW, Match, WakeWord, threshold_for

POOL, ENROLMENTS = 12, 40
SENSITIVITIES = (0.3, 0.4, 0.5, 0.6)

Looks = dict[str, np.ndarray]


def in_noise(path: Path, index: int) -> Samples:
    sound, word = read(path), wake.take_from(path)[takes.BEFORE : -takes.AFTER]
    return with_noise(sound, loudness(word) * np.abs(sound).max() / 0.5, index)


def with_command(path: Path, index: int) -> Samples:
    commands = recordings(DATA / "speech-en/commands")
    command = read(commands[index % len(commands)])
    command = command[np.argmax(np.abs(command) > 0.05 * np.abs(command).max()) :][: RATE // 2]
    return np.concatenate([wake.take_from(path)[: -takes.AFTER], command * 0.5 / np.abs(command).max()])


WAYS = {"clean": lambda path, _: read(path), "10 dB": in_noise, "one breath": with_command}


class Bench:
    def __init__(self) -> None:
        settings = load()
        self.hearing = wake.hearing(settings)
        self.kept = Path(tempfile.gettempdir(), f"sayso-wake-{settings.language}")
        self.kept.mkdir(exist_ok=True)
        self.paths = {word: recordings(DATA / "wake" / word) for word in WORDS}
        random = np.random.default_rng(0)
        self.pools = {word: random.choice(len(paths), POOL, replace=False) for word, paths in self.paths.items()}
        pooled = [wake.take_from(self.paths[word][index]) for word in WORDS for index in self.pools[word]]
        self.all = WakeWord(pooled, self.hearing)
        self.all.window = SHORTEST_WINDOW
        self.spotter = Spotter(self.all)

    def looks(self, clip: Clip) -> Looks:
        if not (file := self.kept / f"{clip.name}.npz").exists():
            audio = clip.sound()
            looks = [(look.position, self.hearing.frames(look.audio)) for look in Spotter(self.all).looks_in([audio])]
            positions, frames = zip(*looks, strict=True) if looks else ((), ())
            fits = self.all.fits(np.stack(frames)) if looks else np.zeros((len(WORDS) * POOL, 1, 0))
            np.savez(draft := self.kept / "draft.npz", positions=positions, fits=fits, seconds=len(audio) / RATE)
            draft.replace(file)
        stored = dict(np.load(file))
        return stored | {"best": stored["fits"].max(axis=1)}

    def takes_of(self, word: str, way: str) -> list[Looks]:
        paths = enumerate(self.paths[word])
        return [self.looks(Clip(f"{path.stem}-{way}", partial(WAYS[way], path, index))) for index, path in paths]

    def wakes(self, looks: Looks, rows: np.ndarray) -> int:
        if not len(likely := np.flatnonzero(looks["best"][rows].mean(axis=0) >= self.all.threshold)):
            return 0
        spotter, fits = copy.copy(self.spotter), looks["fits"][rows]
        return sum(spotter.wakes(looks["positions"][look], Match.of(fits[:, :, look])) for look in likely)

    def enrolments(self, word: str) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Three rows of the scores, and which of the word's recordings they are."""
        random = np.random.default_rng(1)
        for _ in range(ENROLMENTS):
            chosen = random.choice(POOL, 3, replace=False)
            yield WORDS.index(word) * POOL + chosen, self.pools[word][chosen]

    def heard(self, word: str, said: list[Looks]) -> str:
        shares = [
            np.mean([self.wakes(each, rows) > 0 for index, each in enumerate(said) if index not in used])
            for rows, used in self.enrolments(word)
        ]
        return f"{np.mean(shares):.1%} heard (worst {min(shares):.0%})"

    def heard_wrongly(self, word: str, others: list[Looks]) -> str:
        hours = sum(each["seconds"] for each in others) / 3600
        counts = [sum(self.wakes(each, rows) for each in others) for rows, _ in self.enrolments(word)]
        return f"{np.mean(counts) / hours:.2f} false an hour in {hours:.2f} h (worst enrolment: {max(counts)} wakes)"


def main(rounds: int, more: list[Path]) -> None:
    bench = Bench()
    said = {(word, way): bench.takes_of(word, way) for word in WORDS for way in WAYS}
    clips = kinds(rounds) | ({"given": as_recorded(more)} if more else {})
    negatives = {kind: list(map(bench.looks, each)) for kind, each in clips.items()}
    for sensitivity in SENSITIVITIES:
        bench.all.threshold = threshold_for(sensitivity)
        for word in WORDS:
            print(f"sensitivity {sensitivity}, {word}")
            for way in WAYS:
                print(f"  {way:24}{bench.heard(word, said[word, way])}")
            other_words = [each for other in WORDS if other != word for each in said[other, "clean"]]
            for kind, others in (negatives | {"the other two words": other_words}).items():
                print(f"  {kind:24}{bench.heard_wrongly(word, others)}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--rounds", type=int, default=1)
    parser.add_argument("more", nargs="*", type=Path)
    main(**vars(parser.parse_args()))
