"""The sound of one turn, and its words so far."""

import asyncio
import dataclasses
import time
from collections.abc import Sequence
from concurrent.futures import Executor
from datetime import UTC, datetime
from pathlib import Path

import numpy as np

from sayso.audio import files
from sayso.core.clock import BLOCK, RATE, Samples, loudness, samples
from sayso.core.language import join
from sayso.ear.transcribe import SHORTEST_SPEECH, quietest_cut
from sayso.engines.recogniser import Recogniser, Transcript
from sayso.engines.runtime import Cancel

# Beyond this the older half is recognised once and for all, so that a long turn ends as quickly as a short one.
OPEN_BLOCKS = samples(14) // BLOCK
# In blocks. In a room that echoes, the voice detector can be over a second late.
SHORTEST_LEAD_IN, LONGEST_LEAD_IN, GAP = 40, 200, 25


class Recording:
    def __init__(self, before: Sequence[Samples], recogniser: Recogniser, worker: Executor) -> None:
        self.blocks = _lead_in(list(before))
        self.lead_in = len(self.blocks)
        self.voiced_blocks = 0
        self.started = self.last_voiced = time.monotonic()
        self.recognised_blocks = 0
        self.transcript: Transcript | None = None
        self._recogniser, self._worker = recogniser, worker
        self._settled: list[asyncio.Future[Transcript]] = []
        self._open_from = 0
        self._draft: Transcript | None = None

    @property
    def holds_speech(self) -> bool:
        return self.voiced_blocks * BLOCK >= SHORTEST_SPEECH

    @property
    def words(self) -> Transcript | None:
        """The transcript so far, unless it is empty."""
        return self.transcript if self.transcript and self.transcript.text else None

    def add(self, block: Samples) -> None:
        self.blocks.append(block)
        if len(self.blocks) - self._open_from > OPEN_BLOCKS:
            audio = self.audio(self._open_from)
            cut = quietest_cut(audio) // BLOCK
            self._settled.append(self._recognise(audio[: cut * BLOCK], None))
            self._open_from, self._draft = self._open_from + cut, None

    def audio(self, first_block: int = 0) -> Samples:
        return np.concatenate(self.blocks[first_block:])

    def save(self, folder: Path) -> Path:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with files.create(path := folder / f"{datetime.now(UTC):%Y%m%dT%H%M%S.%f}.wav", RATE) as file:
            file.write(self.audio())
        return path

    async def recognise(self) -> Transcript:
        """All the words so far. Cancelling this stops the model too."""
        settled, blocks, cancel = list(self._settled), len(self.blocks), Cancel()
        try:
            latest = await self._recognise(self.audio(self._open_from), cancel)
        finally:
            cancel.terminate = True
        if len(settled) == len(self._settled):
            self._draft = latest
        texts = [(await asyncio.shield(part)).text for part in settled]
        self.transcript = dataclasses.replace(latest, text=join([*texts, latest.text]))
        self.recognised_blocks = blocks
        return self.transcript

    def _recognise(self, audio: Samples, cancel: Cancel | None) -> asyncio.Future[Transcript]:
        return asyncio.wrap_future(self._worker.submit(self._recogniser.recognise, audio, self._draft, cancel))


def _lead_in(before: list[Samples]) -> list[Samples]:
    """What came before the detector's verdict, back to the last gap in the sound."""
    if len(before) <= SHORTEST_LEAD_IN:
        return before
    levels = np.array([loudness(block) for block in before])
    quiet = levels <= max(2.5 * np.quantile(levels, 0.2), 0.15 * levels.max())
    gaps = np.flatnonzero(np.convolve(quiet, np.ones(GAP), "valid") == GAP)
    return before[min(gaps.max(initial=0), len(before) - SHORTEST_LEAD_IN) :]
