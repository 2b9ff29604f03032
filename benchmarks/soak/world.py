"""All that Sayso depends on, and that a scene can break."""

import hashlib
import os
import random
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from huggingface_hub.constants import HF_HOME

from benchmarks.soak.room import Room
from sayso.core import folders
from tests.support.dbus import PrivateBus
from tests.support.model_server import ModelServer
from tests.support.pulse import SoundServer
from tests.support.small_disk import SmallDisk

FILES = ("report.pdf", "lease.pdf", "cat.jpg", "song.mp3", "old.tar.gz", "notes.txt")
HOME = "sayso"
LOOKUPS = ("WEATHER__FORECAST_URL", "WEATHER__GEOCODING_URL", "WEB_SEARCH__SEARXNG_URL")
# It leaves if the soak is killed.
SPIN = "import os\nparent = os.getppid()\nwhile os.getppid() == parent: sum(range(10**6))"


@dataclass(frozen=True)
class World:
    room: Room
    model: ModelServer
    disk: SmallDisk
    chance: random.Random
    env: dict[str, str]

    def checksums(self) -> dict[str, str]:
        downloads = self.disk.outside / "Downloads"
        return {
            str(path.relative_to(downloads)): hashlib.sha256(path.read_bytes()).hexdigest()
            for path in downloads.rglob("*")
            if path.is_file()
        }


@contextmanager
def open_world() -> Iterator[World]:
    chance = random.Random(0)
    with SoundServer() as sound, PrivateBus() as bus, ModelServer() as model, SmallDisk() as disk:
        for folder in ("Downloads", "tmp"):
            (disk.outside / folder).mkdir()
        for name in FILES:
            path = disk.outside / "Downloads" / name
            path.write_bytes(chance.randbytes(50_000))
            os.utime(path, (10**9, 10**9))

        own = {
            name: value
            for name, value in sound.env.items()
            if name == "SAYSO_EAR__TURN_MODEL" or not (name.startswith(("SAYSO_", "XDG_")) or "DISPLAY" in name)
        }
        places = {"HOME": disk.inside, "SAYSO_HOME": disk.inside / HOME, "TMPDIR": disk.inside / "tmp"}
        caches = {"XDG_CACHE_HOME": folders.cache().parent, "HF_HOME": HF_HOME}
        buses = dict.fromkeys(["DBUS_SESSION_BUS_ADDRESS", "DBUS_SYSTEM_BUS_ADDRESS"], bus.address)
        # A misheard clip must not reach the web.
        lookups = {f"SAYSO_{name}": model.root for name in LOOKUPS}
        env = own | places | caches | buses | lookups | {"SAYSO_LANGUAGE": "en", "SAYSO_MOUTH__SPEED": 1.5}

        room = Room(sound, chance)
        room.hum()
        with subprocess.Popen([sys.executable, "-c", SPIN]) as busy:
            try:
                yield World(room, model, disk, chance, {name: str(value) for name, value in env.items()})
            finally:
                busy.kill()
