"""Sound that holds no wake word, for `benchmarks.wake`.

    as recorded         all the speech and noise in ../shared/data but the takes
    in rooms and noise  that speech in one of the three rooms, with dishes or background noise 10 dB under it
    at other speeds     that speech 8% to 20% faster or slower, and so higher or lower
    Piper, chat         turns of the LoCoMo conversations, without those that hold a wake word
    Piper, near misses  sentences written to hold words that sound like the three, far more densely than real talk does

The second and third kinds are the same words by the same people as the first, so they are not independent of it. Each
further round gives every clip another room and speed, reads new turns, and reads the near misses at another pitch.
"""

import functools
import json
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import soxr

from sayso.audio import files
from sayso.core.clock import RATE, SPEAKER_RATE, Samples, loudness
from sayso.engines.voices.piper import Piper
from sayso.engines.voices.piper_catalogue import voice_files
from sayso.engines.voices.protocol import Phrase

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
WORDS = ("jarvis", "android-one-speaker", "computer-one-speaker")
SPEECH = ("wake/negatives", "speech-en", "speech-zh", "speech-ru")
SPEEDS = (0.85, 1.15, 0.92, 1.08, 0.8, 1.2)
VOICES = ("en_US-ljspeech-medium", "en_US-john-medium", "en_GB-cori-high")
TURNS = 100
NEAR_MISSES = """
The service was slow, and I was nervous.
Travis said that the harvest is late this year.
Ask Marvin to put the jars in the garbage.
They charge us for the car wash in the garage.
That was a marvellous novel, said Mister Davis.
I wrote it in Java first, for the office.
Andrew and Roy are on the train.
An asteroid is not the same as a steroid.
He was annoyed, and tried to avoid her.
We walked hand in hand down the road to Detroit.
Sandra enjoyed it, and Lloyd did too.
The hundred and third one was destroyed.
Every commuter wants a scooter.
Can you compute the total for my tutor?
Our competitor is a good composer.
Come to the corner and compare them.
The company completed it sooner than that.
The recruiter was confused by the pewter cup.
"""


@dataclass(frozen=True)
class Clip:
    name: str
    sound: Callable[[], Samples]


def kinds(rounds: int) -> dict[str, list[Clip]]:
    speech = as_recorded(DATA / name for name in SPEECH)

    def varied(name: str, change: Callable[[Clip, int], Samples]) -> list[Clip]:
        return [
            Clip(f"{clip.name}-{name}-{round}", partial(change, clip, index + round))
            for round in range(rounds)
            for index, clip in enumerate(speech)
        ]

    near_misses = NEAR_MISSES.strip().splitlines()
    return {
        "as recorded": speech + as_recorded([DATA / "noise"]),
        "in rooms and noise": varied("room", _in_room),
        "at other speeds": varied("speed", _at_speed),
        "Piper, chat": [_spoken("chat", text, index) for index, text in enumerate(_turns()[: TURNS * rounds])],
        "Piper, near misses": [
            _spoken(f"near-{index}", text, voice)
            for index, text in enumerate(near_misses)
            for voice in range(len(VOICES) * rounds)
        ],
    }


def read(path: Path) -> Samples:
    return np.concatenate(list(files.read(path)))


def recordings(path: Path) -> list[Path]:
    return [path] if path.is_file() else sorted(path.rglob("*.flac"))


def as_recorded(sources: Iterable[Path]) -> list[Clip]:
    paths = [path for source in sources for path in recordings(source)]
    return [Clip(f"{path.parent.name}-{path.stem}", partial(read, path)) for path in paths]


def with_noise(sound: Samples, level: float, index: int) -> Samples:
    """The noise is 10 dB under `level`."""
    noise = read(DATA / "noise" / ("dishes.flac", "background.flac")[index % 2])
    noise = np.tile(noise, len(sound) // len(noise) + 1)
    noise = noise[np.random.default_rng(index).integers(len(noise) - len(sound)) :][: len(sound)]
    return sound + noise * (level / loudness(noise) / 10**0.5)


def _in_room(clip: Clip, index: int) -> Samples:
    rooms = recordings(DATA / "noise/rooms")
    dry, room = clip.sound(), read(rooms[index % len(rooms)])
    size = 1 << (len(dry) + len(room)).bit_length()
    wet = np.fft.irfft(np.fft.rfft(dry, size) * np.fft.rfft(room, size))[: len(dry)]
    return with_noise(wet * (loudness(dry) / loudness(wet)), loudness(dry), index)


def _at_speed(clip: Clip, index: int) -> Samples:
    return soxr.resample(clip.sound(), RATE * SPEEDS[index % len(SPEEDS)], RATE)


def _turns() -> list[str]:
    lines = [line for path in sorted(DATA.glob("memory/*.turns.jsonl")) for line in path.read_bytes().splitlines()]
    texts = [json.loads(lines[index])["text"] for index in np.random.default_rng(0).permutation(len(lines))]
    return [text for text in texts if not re.search("jarvis|android|computer", text, re.IGNORECASE)]


def _spoken(name: str, text: str, index: int) -> Clip:
    """The index picks a voice, and a pitch for it."""
    round, voice = divmod(index, len(VOICES))
    pitch = (1, *SPEEDS)[round % (len(SPEEDS) + 1)]

    def sound() -> Samples:
        said = np.concatenate(list(_voice(VOICES[voice]).speak(Phrase(text))))
        return soxr.resample(said, SPEAKER_RATE * pitch, RATE)

    return Clip(f"{name}-{index}", sound)


@functools.cache
def _voice(name: str) -> Piper:
    return Piper(*voice_files(name))
