"""Running Whisper's encoder and decoder.

Whisper was trained on 30 s windows, and most of its cost goes to the silence that pads a short clip. With the
padding cut off it loops, because it finds the end of the speech by attending to that silence. But the padding's
frames differ only by position. So a few of them, spread over the rest of the window, stand in for all: each has
the logarithm of the number that it stands for added to its attention scores, in the encoder and in the decoder.

The multilingual models are touchier: given a clip with little silence of its own, they may stop after a letter or two.
So they get silence before the clip too, and more stand-ins, which begin close together and thin out.
"""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sayso.core.clock import Samples
from sayso.engines.runtime import FEW_THREADS, THREADS, Cancel, open_session
from sayso.engines.whisper.features import HOP, log_mel

FRAME = 2 * HOP
WINDOW_FRAMES = 1500
# The first frames of padding are all kept: they mark where the speech ends.
MARGIN_FRAMES = 10

Tensors = dict[str, NDArray[Any]]


@dataclass(frozen=True)
class Padding:
    stand_ins: int
    thinning: float
    """1 spreads them evenly."""
    lead_frames: int

    def spans(self, kept: int) -> NDArray[np.float64]:
        """The edges of the stretches that the stand-ins stand for."""
        count = min(self.stand_ins, WINDOW_FRAMES - kept)
        along = np.linspace(0, 1, count + 1)
        return kept + count * along + (WINDOW_FRAMES - kept - count) * along**self.thinning


ENGLISH, MULTILINGUAL = Padding(40, 1, 0), Padding(60, 3, 10)
THOROUGH = Padding(200, 2, 25)
ENGLISH_TOKENS = 51_864


@dataclass(frozen=True)
class Encoding:
    frames: Samples
    """One row for each 20 ms of the clip."""
    heard: Tensors


class Network:
    def __init__(self, folder: Path, gpu: bool) -> None:
        self._shape = json.loads((folder / "config.json").read_bytes())
        self._padding = ENGLISH if self._shape["vocab_size"] == ENGLISH_TOKENS else MULTILINGUAL
        self._encoder = open_session(folder / "encoder.onnx", gpu=gpu)
        self._decoder = open_session(
            folder / "decoder.onnx", FEW_THREADS if self._shape["d_model"] <= 512 else THREADS, gpu=gpu
        )
        self._heard = [output.name for output in self._encoder.get_outputs()[1:]]
        heads = self._shape["decoder_attention_heads"]
        empty = np.zeros((1, heads, 0, self._shape["d_model"] // heads), np.float32)
        self.no_past: Tensors = {name.replace("heard", "past"): empty for name in self._heard}

    def encode(self, audio: Samples, cancel: Cancel | None = None, padding: Padding | None = None) -> Encoding:
        padding = padding or self._padding
        lead = padding.lead_frames
        mel = log_mel(np.pad(audio, (lead * FRAME, (MARGIN_FRAMES + 2) * FRAME)), self._shape["num_mel_bins"])
        kept = mel.shape[1] // 2 - 1
        edges = padding.spans(kept)
        positions = np.concatenate([np.arange(kept), (edges[:-1] + edges[1:]) / 2]).astype(np.int64)
        weights = np.concatenate([np.zeros(kept), np.log(np.diff(edges))]).astype(np.float32)
        feed = {"mel": mel[None], "rows": positions.clip(max=kept - 1), "positions": positions, "weights": weights}
        frames, *heard = self._encoder.run(None, feed, cancel)
        return Encoding(
            frames[0, lead : lead + len(audio) // FRAME], dict(zip(self._heard, heard, strict=True), weights=weights)
        )

    def decode(
        self, audio: Encoding, tokens: list[list[int]], past: Tensors, cancel: Cancel | None = None
    ) -> tuple[Samples, Tensors]:
        """For each beam, the log-probabilities of what follows each of its new tokens, and its longer past."""
        old, new = past["past_k0"].shape[2], len(tokens[0])
        mask = np.triu(np.full((new, old + new), -np.inf, np.float32), old + 1)
        feed = {"tokens": np.array(tokens, np.int64), "positions": np.arange(old, old + new), "mask": mask}
        scores, *present = self._decoder.run(None, audio.heard | past | feed, cancel)
        return scores, dict(zip(past, present, strict=True))
