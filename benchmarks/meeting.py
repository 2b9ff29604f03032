"""How fast a meeting is transcribed, and whether its memory stays flat.

    python -m benchmarks.meeting [MINUTES]

The English sentences of ../shared/data alternate, with no rest, between the microphone and the far side, whose echo
is in the microphone too. They are written to a meeting's tape, and go from it through the meeting's own code into the
transcript and long-term memory. "Own" memory leaves out the pages of model files, which the system reads in as new
words need them and can take back.
"""

import itertools
import os
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import psutil

from sayso.app.meeting import Meeting
from sayso.audio import files
from sayso.config import load
from sayso.core.clock import RATE
from sayso.ear.meeting.tape import Tape
from sayso.ear.meeting.transcript import TranscriptFile
from tests.support.spoken import recordings

TENTHS = 10


def record(path: Path, minutes: int) -> Tape:
    sentences = [
        np.concatenate(list(files.in_blocks([sound], RATE)))
        for folder in ("librispeech", "accented", "pauses")
        for sound, _ in recordings(f"speech-en/{folder}")
    ]
    turns, tape = zip(itertools.cycle(sentences), itertools.cycle([(1, 0), (0.2, 1)])), Tape(path, 2)
    while tape.frames < minutes * 60 * RATE:
        tape.write(np.outer(*next(turns)))
    tape.close()
    return tape


def main(minutes: int) -> None:
    sizes, process = [], psutil.Process()
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(SAYSO_HOME=home, SAYSO_LANGUAGE="en")
        tape = record(Path(home, "audio.wav"), minutes)
        meeting = Meeting(load(), print, lambda _: sizes.append(process.memory_info()))
        began, used = time.perf_counter(), time.process_time()
        meeting.write_down(tape.follow(), TranscriptFile(Path(home, "transcript.txt")))
    seconds, used = tape.frames / RATE, time.process_time() - used
    print(f"{minutes} min, {len(sizes)} lines: {seconds / (time.perf_counter() - began):.1f}x real time", end=", ")
    print(f"{used / seconds:.0%} of a core if live")
    tenths = [sizes[len(sizes) * tenth // TENTHS - 1] for tenth in range(1, TENTHS + 1)]
    print("Resident MB after each tenth:", [size.rss >> 20 for size in tenths])
    print("Own MB after each tenth:     ", [(size.rss - getattr(size, "shared", 0)) >> 20 for size in tenths])


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 60)
