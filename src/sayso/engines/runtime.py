"""ONNX Runtime, set up so that several models can share a few cores."""

import os
from pathlib import Path
from typing import TypeAlias

import onnxruntime

from sayso.core.errors import SaysoError

CPU, CUDA = "CPUExecutionProvider", "CUDAExecutionProvider"
# Models of this size stop gaining from threads at about four.
THREADS = min(4, os.cpu_count() or 1)
# For a model of many small steps, where handing work between threads costs about what it saves.
FEW_THREADS = max(1, THREADS // 2)

Session: TypeAlias = onnxruntime.InferenceSession
# Setting `terminate` on one of these ends every run that was given it, with an error.
Cancel: TypeAlias = onnxruntime.RunOptions


def has_gpu() -> bool:
    return CUDA in onnxruntime.get_available_providers()


def open_session(model: Path, threads: int = THREADS, gpu: bool = False) -> Session:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 4
    # It would keep a block of memory for each length of clip, and saves no time.
    options.enable_mem_pattern = False
    # A thread that spins while it waits takes the core from the one that it waits for, or from the sound.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    try:
        return Session(model, options, providers=[CUDA, CPU] if gpu else [CPU])
    except Exception as error:  # its errors share no narrower base
        raise SaysoError(f"Cannot load the model {model}: {error}") from None
