"""The machine's microphones and speakers."""

import shutil
import sys
from collections.abc import Callable, Generator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Literal

import miniaudio
import numpy as np

from sayso.core.clock import RATE, SPEAKER_RATE, Samples
from sayso.core.errors import SaysoError

Kind = Literal["microphone", "speaker"]
DEFAULT_DEVICE = -1
# Left to itself, miniaudio falls back on a device that is not there and reports success.
BACKENDS = [miniaudio.Backend.WASAPI, miniaudio.Backend.COREAUDIO, miniaudio.Backend.PULSEAUDIO]
# Where there is a sound server, opening the card itself would lock it out when it restarts.
if Path("/dev/snd").exists() and not any(map(shutil.which, ["pulseaudio", "pipewire-pulse"])):
    BACKENDS.append(miniaudio.Backend.ALSA)
_STREAM = {"nchannels": 1, "buffersize_msec": 10, "backends": BACKENDS, "app_name": "Sayso"}
# PulseAudio drops what does not fit in a recording's buffer, by default 30 ms. A longer one adds no delay.
_RECORDING_BLOCKS = 200 if sys.platform == "linux" else 0


class NoDevice(SaysoError):
    pass


@dataclass(frozen=True)
class Device:
    kind: Kind
    number: int
    name: str
    id: Any = None


def devices(kind: Kind) -> list[Device]:
    try:
        system = miniaudio.Devices(BACKENDS)
        found = system.get_captures() if kind == "microphone" else system.get_playbacks()
    except miniaudio.MiniaudioError:
        return []
    return [Device(kind, number, device["name"], device["id"]) for number, device in enumerate(found)]


def choose(kind: Kind, name: str | None) -> Device:
    if name is None:
        return Device(kind, DEFAULT_DEVICE, "default")
    matches = [device for device in devices(kind) if name.casefold() in device.name.casefold()]
    if not matches:
        raise NoDevice(f"There is no {kind} named '{name}'. `sayso devices` lists them.")
    return min(matches, key=lambda device: len(device.name))


def record(device: Device, deliver: Callable[[Samples], None]) -> miniaudio.AbstractDevice:
    """Starts a stream that delivers 10 ms blocks on its own thread, until it is closed."""

    def blocks() -> Generator[None, Any, None]:
        while True:
            deliver(np.frombuffer((yield), np.float32))

    return _start(device, partial(miniaudio.CaptureDevice, callback_periods=_RECORDING_BLOCKS), RATE, blocks())


def play(device: Device, next_block: Callable[[int], Samples]) -> miniaudio.AbstractDevice:
    def blocks() -> Generator[bytes, int, None]:
        count = yield b""
        while True:
            count = yield next_block(count).tobytes()

    return _start(device, miniaudio.PlaybackDevice, SPEAKER_RATE, blocks())


def _start(device: Device, stream_type: Any, rate: int, blocks: Generator[Any, Any, None]) -> miniaudio.AbstractDevice:
    next(blocks)
    try:
        stream = stream_type(miniaudio.SampleFormat.FLOAT32, sample_rate=rate, device_id=device.id, **_STREAM)
        stream.start(blocks)
    except miniaudio.MiniaudioError:
        raise NoDevice(f"No {device.kind} could be opened. Is one connected, and the sound server running?") from None
    return stream
