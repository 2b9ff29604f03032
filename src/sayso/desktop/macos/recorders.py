"""The programs that record from a microphone, from Core Audio's process objects (macOS 14 and later)."""

import ctypes
import time
from ctypes import c_int32, c_uint32, c_void_p
from typing import Any

from sayso.core.errors import SaysoError
from sayso.desktop.macos.frameworks import function, take_string
from sayso.desktop.recorders import Recorder, process_name
from sayso.desktop.watching import Looks

SYSTEM_OBJECT = 1
MAX_PROCESSES = 1024
# Listeners on "is running input" are reported not to fire, so it is polled.
POLL_S = 0.2

_get_property = function(
    "CoreAudio", "AudioObjectGetPropertyData", c_int32, c_uint32, c_void_p, c_uint32, c_void_p, c_void_p, c_void_p
)
_has_property = function("CoreAudio", "AudioObjectHasProperty", ctypes.c_bool, c_uint32, c_void_p)


def looks() -> Looks[list[Recorder]]:
    if not _has_property(SYSTEM_OBJECT, _address(b"prs#")):
        raise SaysoError("Sayso cannot notice calls on this version of macOS. Use `sayso mute` during them.")
    while True:
        processes = _read(SYSTEM_OBJECT, b"prs#", c_uint32, MAX_PROCESSES)
        yield [_recorder(process) for process in processes if any(_read(process, b"piri", c_uint32))]
        time.sleep(POLL_S)


def _recorder(process: int) -> Recorder:
    pid = next(iter(_read(process, b"ppid", c_int32)), 0)
    bundles = tuple(take_string(string) for string in _read(process, b"pbid", c_void_p) if string)
    return Recorder(str(process), pid, process_name(pid), bundles)


def _read(owner: int, selector: bytes, kind: Any, most: int = 1) -> list[int]:
    """A property's values; none if its process has just ended."""
    values = (kind * most)()
    size = c_uint32(ctypes.sizeof(values))
    failed = _get_property(owner, _address(selector), 0, None, ctypes.pointer(size), values)
    return [] if failed else list(values[: size.value // ctypes.sizeof(kind)])


def _address(selector: bytes) -> Any:
    return (c_uint32 * 3)(int.from_bytes(selector), int.from_bytes(b"glob"), 0)
