"""Whether the screen is locked, from Terminal Services."""

import ctypes
import time

from sayso.desktop.watching import Looks

CURRENT_SESSION = -1
SESSION_INFO_EX = 25
LOCKED = 0
POLL_S = 0.5


class SessionInfo(ctypes.Structure):
    """The start of WTSINFOEXW, whose union is aligned to eight bytes."""

    _fields_ = [(name, ctypes.c_int32) for name in ("level", "padding", "id", "state", "flags")]


def looks() -> Looks[bool]:
    wts = ctypes.CDLL("wtsapi32")
    while True:
        info, size = ctypes.pointer(SessionInfo()), ctypes.c_uint32()
        outputs = ctypes.pointer(info), ctypes.pointer(size)
        if not wts.WTSQuerySessionInformationW(None, CURRENT_SESSION, SESSION_INFO_EX, *outputs):
            raise OSError("Windows gave no session information")
        locked = info.contents.flags == LOCKED
        wts.WTSFreeMemory(info)
        yield locked
        time.sleep(POLL_S)
