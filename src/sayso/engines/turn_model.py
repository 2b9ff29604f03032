"""Smart Turn v3: from the sound of the last few seconds, has the speaker finished?"""

from pathlib import Path

import numpy as np

from sayso.core.clock import Samples, samples
from sayso.engines.runtime import Cancel, open_session
from sayso.engines.whisper.features import log_mel

SOURCE, FILE = "pipecat-ai/smart-turn-v3", "smart-turn-v3.2-cpu.onnx"
WINDOW = samples(8)


class TurnModel:
    def __init__(self, path: Path) -> None:
        self._session = open_session(path, threads=1)

    def finished(self, audio: Samples, cancel: Cancel | None = None) -> float:
        window = np.pad(audio[-WINDOW:], (max(0, WINDOW - len(audio)), 0))
        window = (window - window.mean()) / np.sqrt(window.var() + 1e-7)
        return float(self._session.run(None, {"input_features": log_mel(window)[None]}, cancel)[0].item())
