"""Functions of the system's frameworks, with their C types declared."""

import ctypes
from ctypes import c_bool, c_char_p, c_long, c_uint32, c_void_p
from typing import Any

UTF8 = 0x08000100


def function(framework: str, name: str, result: Any, *parameters: Any) -> Any:
    found = getattr(ctypes.CDLL(f"/System/Library/Frameworks/{framework}.framework/{framework}"), name)
    found.restype, found.argtypes = result, parameters
    return found


release = function("CoreFoundation", "CFRelease", None, c_void_p)
_create_string = function("CoreFoundation", "CFStringCreateWithCString", c_void_p, c_void_p, c_char_p, c_uint32)
_read_string = function("CoreFoundation", "CFStringGetCString", c_bool, c_void_p, c_char_p, c_long, c_uint32)


def new_string(text: str) -> int:
    return int(_create_string(None, text.encode(), UTF8))


def take_string(string: int) -> str:
    """The text of a CFString, which is then released."""
    buffer = ctypes.create_string_buffer(1024)
    fits = _read_string(string, buffer, len(buffer), UTF8)
    release(string)
    return buffer.value.decode() if fits else ""
