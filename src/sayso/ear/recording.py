"""The sound of one turn, and its words so far."""

import asyncio
import dataclasses
import time
from collections.abc import Iterable
from concurrent.futures import Executor
from datetime import UTC, datetime
from pathlib import Path

import numpy as np

from sayso.audio import files
from sayso.core.clock import BLOCK, RATE, Samples, samples
from sayso.core.language import join
from sayso.ear.transcribe import SHORTEST_SPEECH, quietest_cut
from sayso.engines.recogniser import Recogniser, Transcript
from sayso.engines.runtime import Cancel

# Beyond this the older half is recognised once and for all, so that a long turn ends as quickly as a short one.
OPEN_BLOCKS = samples(14) // BLOCK


class Recording:
    def __init__(self, lead_in: Iterable[Samples], recogniser: Recogniser, worker: Executor) -> None:
        self.blocks = list(lead_in)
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
