"""Whether there is a speaker, and a microphone that hears."""

import time
from collections.abc import Iterator
from contextlib import closing

import numpy as np

from sayso.app.doctor.findings import Finding
from sayso.audio import devices
from sayso.config import Settings
from sayso.core.clock import Samples
from sayso.desktop import control, mute

LISTEN_S = 1
SILENT_PEAK = 10 ** (-80 / 20)  # A working microphone's own hiss is louder.
CLIPPED_LEVEL, CLIPPED_SHARE = 0.99, 0.002


def speaker(settings: Settings) -> Iterator[Finding]:
    found = _find("speaker", settings.audio.speaker)
    yield found if isinstance(found, Finding) else Finding("speaker", "ok", f"Using: {found.name}.")


def microphone(settings: Settings) -> Iterator[Finding]:
    found = _find("microphone", settings.audio.microphone)
    if isinstance(found, Finding):
        yield found
    elif mute.is_muted():
        yield Finding("microphone", "warn", "Sayso is muted, so it was not opened.", "Run `sayso unmute`.")
    elif control.ask({"do": "status"}):
        yield Finding("microphone", "ok", "The running Sayso has it, so its level was not checked.")
    else:
        yield _level(found.name, _listen(found))


def _find(kind: devices.Kind, name: str | None) -> devices.Device | Finding:
    if name is None and not devices.devices(kind):
        fix = "Connect one, and check that the sound server runs. Typing and the tools work without it."
        return Finding(kind, "warn", f"There is no {kind}.", fix)
    try:
        return devices.choose(kind, name)
    except devices.NoDevice as error:
        return Finding(kind, "fail", str(error), f"Connect it, or correct audio.{kind}.")


def _listen(device: devices.Device) -> Samples:
    blocks = [np.zeros(1, np.float32)]
    with closing(devices.record(device, lambda block: blocks.append(block.copy()))):
        time.sleep(LISTEN_S)
    return np.concatenate(blocks)


def _level(name: str, heard: Samples) -> Finding:
    loudness = np.abs(heard)
    if loudness.max() < SILENT_PEAK:
        fix = "Unmute it in the system's sound settings, let the terminal use it, or set audio.microphone."
        return Finding("microphone", "warn", f"The microphone ({name}) is silent.", fix)
    if (loudness >= CLIPPED_LEVEL).mean() > CLIPPED_SHARE:
        fix = "Turn its level down in the system's sound settings."
        return Finding("microphone", "warn", f"The microphone ({name}) is clipping.", fix)
    return Finding("microphone", "ok", f"Using: {name}. Its peak was {20 * np.log10(loudness.max()):.0f} dBFS.")
