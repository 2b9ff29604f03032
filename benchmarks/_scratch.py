"""A made-up computer for Sayso to run on: a home folder, a memory, and services on loopback."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from unittest import mock

from huggingface_hub.constants import HF_HOME

from sayso.core import folders
from tests.support.loopback import LoopbackServer
from tests.support.open_meteo import OpenMeteo

SAYSO = [sys.executable, "-m", "sayso"]


def configure(**sections: object) -> None:
    """Each argument is a section of the settings."""
    os.environ.update({f"SAYSO_{name.upper()}": json.dumps(section) for name, section in sections.items()})


@contextmanager
def scratch_home() -> Iterator[Path]:
    """Keeps the downloaded models and the turn model's setting. Hides the user's other settings, files and desktop."""
    hidden = ("SAYSO_", "XDG_", "DISPLAY", "WAYLAND_DISPLAY")
    kept = {name: value for name, value in os.environ.items() if not name.startswith(hidden) or "TURN_MODEL" in name}
    kept |= {"XDG_CACHE_HOME": str(folders.cache().parent), "HF_HOME": HF_HOME, "SAYSO_LANGUAGE": "en"}
    with tempfile.TemporaryDirectory() as home, mock.patch.dict(os.environ, kept, clear=True):
        os.environ.update(HOME=home, SAYSO_HOME=f"{home}/.sayso", PULSE_SERVER=f"unix:{home}/none")
        os.environ.update({f"DBUS_{kind}_BUS_ADDRESS": f"unix:path={home}/none" for kind in ("SESSION", "SYSTEM")})
        yield Path(home)


def give_memory(turns: int) -> None:
    """The store is grown once, and copied from the cache after that."""
    grown = folders.cache() / f"benchmark-memory-{turns}"
    if not grown.exists():
        draft = tempfile.mkdtemp(dir=grown.parent)
        subprocess.run([sys.executable, "-m", "benchmarks.memory", "grow", str(turns), draft], check=True)
        Path(draft).rename(grown)
    shutil.copytree(grown, folders.home())


@contextmanager
def weather_service(delay_s: float = 0) -> Iterator[None]:
    class Delayed(OpenMeteo):
        def do_GET(self) -> None:
            time.sleep(delay_s if "forecast" in self.path else 0)
            super().do_GET()

    server: Any = LoopbackServer(Delayed)
    server.queries, server.fault = [], None
    with server:
        urls = {"geocoding_url": f"{server.url}/search", "forecast_url": f"{server.url}/forecast"}
        configure(weather=urls | {"place": "Bergen"})
        yield
