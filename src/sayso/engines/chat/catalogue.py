"""Which embedded model suits this machine and language, and where its file is."""

import os
import platform
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import psutil

from sayso.core.errors import BadUsage
from sayso.engines import hub

SMALL = "HuggingFaceTB/SmolLM2-360M-Instruct"  # English only
MEDIUM = "unsloth/Qwen3-1.7B-GGUF/Qwen3-1.7B-Q4_K_M.gguf"
LARGE = "unsloth/Qwen3-4B-Instruct-2507-GGUF/Qwen3-4B-Instruct-2507-Q4_K_M.gguf"


@dataclass(frozen=True)
class Machine:
    cores: int
    memory_gb: float
    gpu: bool

    @property
    def modest(self) -> bool:
        return self.memory_gb < 7 or (self.cores < 4 and not self.gpu)

    @property
    def threads(self) -> int:
        """Leaves a core to the ear and the mouth where there is one to spare. Past eight, memory is the limit."""
        return self.cores if self.cores <= 2 else min(self.cores - 1, 8)


def this_machine() -> Machine:
    cores = psutil.cpu_count(logical=False) or 1
    if hasattr(os, "sched_getaffinity"):
        cores = min(cores, len(os.sched_getaffinity(0)))
    # Of xllamacpp's wheels on PyPI, only Apple silicon's uses the GPU.
    metal = (sys.platform, platform.machine()) == ("darwin", "arm64")
    return Machine(cores, psutil.virtual_memory().total / 2**30, metal)


def default_model(machine: Machine, language: str) -> str:
    if machine.memory_gb >= 14 and (machine.gpu or machine.cores >= 8):
        return LARGE
    return SMALL if machine.modest and language == "en" else MEDIUM


def model_file(name: str | None, machine: Machine, language: str, notify: Callable[[str], None]) -> Path:
    """Downloads and converts on first use."""
    if name:
        return _file(name)
    name = default_model(machine, language)
    try:
        return _file(name)
    except hub.DownloadFailed as error:
        if name == SMALL:
            raise
        notify(f"{error} Using the small model for now" + ("." if language == "en" else ", which knows only English."))
        return _file(SMALL)


def _file(name: str) -> Path:
    if name == SMALL:
        filename = f"{SMALL.partition('/')[2]}.gguf"
        return hub.converted(f"{SMALL}-q8-v1", lambda folder: _convert(folder / filename)) / filename
    if not name.lower().endswith(".gguf"):
        raise BadUsage(f"model.name is {name!r}. Name a .gguf file, or set model.base_url to the server that has it.")
    path = Path(name).expanduser()
    if path.is_absolute():
        return hub.fetch(str(path.parent), path.name)
    if name.count("/") < 2 or name.startswith("."):
        raise BadUsage(f"model.name is {name!r}. Give the file's whole path, or OWNER/REPO/FILE.gguf on the hub.")
    owner, repository, filename = name.split("/", 2)
    return hub.fetch(f"{owner}/{repository}", filename)


def _convert(target: Path) -> None:
    from sayso.engines.chat.conversion import to_gguf

    to_gguf(SMALL, target)
