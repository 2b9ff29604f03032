"""The programs that record from a microphone, from the audio sessions of every capture device."""

import contextlib
import time
from collections.abc import Iterator
from typing import Any

import comtypes
from pycaw.pycaw import AudioUtilities, IAudioSessionControl2, IAudioSessionManager2

from sayso.desktop.recorders import Recorder, process_name
from sayso.desktop.watching import Looks

CAPTURE = DEVICE_ACTIVE = SESSION_ACTIVE = 1
SYSTEM_SOUNDS = 0  # in place of a process id
POLL_S = 0.1


def looks() -> Looks[list[Recorder]]:
    comtypes.CoInitialize()  # Once in each thread.
    # Not pycaw's `GetAllDevices`, which reads every property of every device.
    enumerator = AudioUtilities.GetDeviceEnumerator()
    while True:
        devices = enumerator.EnumAudioEndpoints(CAPTURE, DEVICE_ACTIVE)
        pids = {pid for index in range(devices.GetCount()) for pid in _recording_from(devices.Item(index))}
        yield [Recorder(str(pid), pid, process_name(pid)) for pid in sorted(pids - {SYSTEM_SOUNDS})]
        time.sleep(POLL_S)


def _recording_from(device: Any) -> Iterator[int]:
    with contextlib.suppress(comtypes.COMError):  # Unplugged just now.
        activated = device.Activate(IAudioSessionManager2._iid_, comtypes.CLSCTX_ALL, None)
        sessions = activated.QueryInterface(IAudioSessionManager2).GetSessionEnumerator()
        for session in map(sessions.GetSession, range(sessions.GetCount())):
            if session.GetState() == SESSION_ACTIVE:
                yield session.QueryInterface(IAudioSessionControl2).GetProcessId()
