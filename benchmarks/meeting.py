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
from collections import deque
from pathlib import Path

import numpy as np
import psutil

from sayso.app.meeting import Meeting
from sayso.audio import files
from sayso.config import load
from sayso.core.clock import RATE
from sayso.ear.meeting.lines import Line
from sayso.ear.meeting.tape import Tape
from sayso.ear.meeting.transcript import TranscriptFile
from tests.support.spoken import recordings

STEPS, LAST_LINE_S = 12, 20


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
    process, marks = psutil.Process(), deque(np.linspace(0, 60 * minutes, STEPS + 1)[1:] - LAST_LINE_S)

    def measure(line: Line) -> None:
        if marks and line.start_s >= marks[0]:
            size = process.memory_info()
            own = size.rss - getattr(size, "shared", 0)
            print(f"{marks.popleft() / 60:3.0f} min: {size.rss >> 20} MB resident, {own >> 20} MB own", flush=True)

    with tempfile.TemporaryDirectory() as home:
        os.environ.update(SAYSO_HOME=home, SAYSO_LANGUAGE="en")
        tape = record(Path(home, "audio.wav"), minutes)
        began, used = time.perf_counter(), time.process_time()
        Meeting(load(), print, measure).write_down(tape.follow(), TranscriptFile(Path(home, "transcript.txt")))
    seconds, used = tape.frames / RATE, time.process_time() - used
    print(f"{seconds / (time.perf_counter() - began):.1f}x real time, or {used / seconds:.0%} of a core if live")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 60)
