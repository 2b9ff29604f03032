"""How often the wake word is heard, and how often it is heard wrongly.

    python -m benchmarks.wake [MORE_NEGATIVES...]

Each word in ../shared/data/wake is enrolled from many random choices of three takes, out of a pool of twelve. Every
other take then goes through the product's own spotter three times: as recorded, with dishes or background noise
10 dB under the word, and with a command straight after it. The negatives are all the other speech and noise in
../shared/data, the other two words, and any files or folders given. False wakes are the mean over the enrolments.

What each look scores against each take is kept in the system's temporary folder, so a run that is cut short goes on
where it stopped. Delete that folder after changing anything but the threshold.
"""

import copy
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from sayso.app import wake
from sayso.audio import files
from sayso.config import load
from sayso.core.clock import RATE, Samples, loudness
from sayso.ear.wake import takes
from sayso.ear.wake.spotter import Spotter
from sayso.ear.wake.word import SHORTEST_WINDOW, Match, WakeWord

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
WORDS = ("jarvis", "android-one-speaker", "computer-one-speaker")
NEGATIVES = ("wake/negatives", "speech-en", "speech-zh", "speech-ru", "noise")
POOL, ENROLMENTS = 12, 40
SENSITIVITIES = (0.3, 0.4, 0.5, 0.6, 0.7)


def read(path: Path) -> Samples:
    return np.concatenate(list(files.read(path)))


def recordings(path: Path) -> list[Path]:
    return [path] if path.is_file() else sorted(path.rglob("*.flac"))


def in_noise(path: Path, index: int) -> Samples:
    sound, noise = read(path), read(DATA / "noise" / ("dishes.flac", "background.flac")[index % 2])
    noise = noise[np.random.default_rng(index).integers(len(noise) - len(sound)) :][: len(sound)]
    word = wake.take_from(path)[takes.BEFORE : -takes.AFTER]
    return sound + noise * (loudness(word) * np.abs(sound).max() / 0.5 / loudness(noise) / 10**0.5)


def with_command(path: Path, index: int) -> Samples:
    commands = recordings(DATA / "speech-en/commands")
    command = read(commands[index % len(commands)])
    command = command[np.argmax(np.abs(command) > 0.05 * np.abs(command).max()) :][: RATE // 2]
    return np.concatenate([wake.take_from(path)[: -takes.AFTER], command * 0.5 / np.abs(command).max()])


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

    def looks(self, name: str, sound: Callable[[], Samples]) -> dict[str, np.ndarray]:
        if not (file := self.kept / f"{name}.npz").exists():
            audio = sound()
            looks = [(look.position, self.hearing.frames(look.audio)) for look in Spotter(self.all).looks_in([audio])]
            positions, frames = zip(*looks, strict=True) if looks else ((), ())
            fits = self.all.fits(np.stack(frames)) if looks else np.zeros((len(WORDS) * POOL, 1, 0))
            np.savez(file, positions=positions, fits=fits, seconds=len(audio) / RATE)
        return dict(np.load(file))

    def wakes(self, looks: dict[str, np.ndarray], rows: np.ndarray) -> int:
        spotter, fits = copy.copy(self.spotter), looks["fits"][rows]
        likely = np.flatnonzero(fits.max(axis=1).mean(axis=0) >= self.all.threshold)
        return sum(spotter.wakes(looks["positions"][look], Match.of(fits[:, :, look])) for look in likely)

    def enrolments(self, word: str) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Three rows of the scores, and which of the word's recordings they are."""
        random = np.random.default_rng(1)
        for _ in range(ENROLMENTS):
            chosen = random.choice(POOL, 3, replace=False)
            yield WORDS.index(word) * POOL + chosen, self.pools[word][chosen]


def main() -> None:
    bench = Bench()
    ways = {"clean": lambda path, _: read(path), "10 dB": in_noise, "one breath": with_command}
    said = {
        (word, way): [
            bench.looks(f"{path.stem}-{way}", lambda m=make, p=path, i=index: m(p, i))
            for index, path in enumerate(bench.paths[word])
        ]
        for word in WORDS
        for way, make in ways.items()
    }
    sources = [*(DATA / name for name in NEGATIVES), *map(Path, sys.argv[1:])]
    paths = [path for source in sources for path in recordings(source)]
    negatives = [bench.looks(f"{path.parent.name}-{path.stem}", lambda p=path: read(p)) for path in paths]
    for sensitivity in SENSITIVITIES:
        bench.all.threshold = WakeWord([wake.take_from(bench.paths[WORDS[0]][0])], bench.hearing, sensitivity).threshold
        print(f"sensitivity {sensitivity}")
        for word in WORDS:
            heard = {
                way: [
                    np.mean([bench.wakes(each, rows) > 0 for i, each in enumerate(said[word, way]) if i not in used])
                    for rows, used in bench.enrolments(word)
                ]
                for way in ways
            }
            others = negatives + [each for other in WORDS if other != word for each in said[other, "clean"]]
            hours = sum(each["seconds"] for each in others) / 3600
            wrong = [sum(bench.wakes(each, rows) for each in others) / hours for rows, _ in bench.enrolments(word)]
            shares = ", ".join(f"{way} {np.mean(each):.1%} (worst {min(each):.0%})" for way, each in heard.items())
            print(f"  {word}: {shares}; {np.mean(wrong):.2f} false an hour (worst {max(wrong):.1f}) in {hours:.2f} h")


if __name__ == "__main__":
    main()
