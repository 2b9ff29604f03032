"""How fast a meeting is transcribed, and whether its memory stays flat.

    python -m benchmarks.meeting [MINUTES]

Read sentences from ../shared/data alternate, with no rest, between the microphone and the far side, whose echo is in
the microphone too. They are written to a meeting's tape and transcribed from it, as in a live meeting.
"""

import itertools
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import psutil

from sayso.audio import files
from sayso.core.clock import RATE
from sayso.ear.meeting.lines import lines
from sayso.ear.meeting.tape import Tape
from tests.support.spoken import recogniser, recordings


def main(minutes: int) -> None:
    sentences = [
        np.concatenate(list(files.in_blocks([sound], RATE))) for sound, _ in recordings("speech-en/librispeech")
    ]
    turns = zip(itertools.cycle(sentences), itertools.cycle([(1, 0), (0.2, 1)]))
    with tempfile.TemporaryDirectory() as folder:
        tape = Tape(Path(folder, "audio.wav"), 2)
        while tape.frames < minutes * 60 * RATE:
            tape.write(np.outer(*next(turns)))
        tape.close()
        whisper, began = recogniser(), time.perf_counter()
        sizes = [psutil.Process().memory_info().rss >> 20 for _ in lines(tape.follow(), whisper)]
    print(f"{minutes} min, {len(sizes)} lines: {tape.frames / RATE / (time.perf_counter() - began):.1f}x real time")
    print("MB after each tenth:", [int(tenth[-1]) for tenth in np.array_split(sizes, 10)])


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 60)
