"""Whether the screen is locked, from the window server's session. Apple does not document the key."""

import time
from ctypes import c_bool, c_void_p

from sayso.desktop.macos.frameworks import function, new_string, release
from sayso.desktop.watching import Absent, Looks

POLL_S = 0.5
LOCKED = new_string("CGSSessionScreenIsLocked")

_copy_session = function("CoreGraphics", "CGSessionCopyCurrentDictionary", c_void_p)
_look_up = function("CoreFoundation", "CFDictionaryGetValue", c_void_p, c_void_p, c_void_p)
_is_true = function("CoreFoundation", "CFBooleanGetValue", c_bool, c_void_p)


def looks() -> Looks[bool]:
    while session := _copy_session():
        flag = _look_up(session, LOCKED)
        locked = bool(flag and _is_true(flag))
        release(session)
        yield locked
        time.sleep(POLL_S)
    raise Absent("there is no graphical session")
