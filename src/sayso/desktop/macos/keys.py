"""The global keys, from an event tap that swallows them and passes every other key on."""

from collections.abc import Sequence
from ctypes import CFUNCTYPE, c_bool, c_double, c_int32, c_int64, c_long, c_uint32, c_uint64, c_void_p

from sayso.core.errors import SaysoError
from sayso.desktop.keys import Binding, Held, KeyEvent
from sayso.desktop.macos.frameworks import function, new_string, release
from sayso.desktop.watching import Looks

FLAGS = {"shift": 1 << 17, "ctrl": 1 << 18, "alt": 1 << 19, "super": 1 << 20}
# Key codes are places on the keyboard, named after the US layout.
CODES = {key: code for code, key in enumerate("asdfhgzxcv_bqweryt123465_97_80_ou_ip_lj_k____nm")}
CODES |= {"comma": 43, "period": 47, "space": 49}
_FUNCTION_CODES = (122, 120, 99, 118, 96, 97, 98, 100, 101, 109, 103, 111, 105, 107, 113, 106, 64, 79, 80, 90)
CODES |= {f"f{number}": code for number, code in enumerate(_FUNCTION_CODES, 1)}
SESSION_TAP, HEAD, FILTER = 1, 0, 0
KEY_DOWN, KEY_UP = 10, 11
KEY_CODE = 9
MODE = new_string("kCFRunLoopDefaultMode")

Callback = CFUNCTYPE(c_void_p, c_void_p, c_uint32, c_void_p, c_void_p)
_create_tap = function("CoreGraphics", "CGEventTapCreate", c_void_p, *[c_uint32] * 3, c_uint64, Callback, c_void_p)
_enable_tap = function("CoreGraphics", "CGEventTapEnable", None, c_void_p, c_bool)
_field = function("CoreGraphics", "CGEventGetIntegerValueField", c_int64, c_void_p, c_uint32)
_flags = function("CoreGraphics", "CGEventGetFlags", c_uint64, c_void_p)
_create_source = function("CoreFoundation", "CFMachPortCreateRunLoopSource", c_void_p, c_void_p, c_void_p, c_long)
_invalidate = function("CoreFoundation", "CFMachPortInvalidate", None, c_void_p)
_this_loop = function("CoreFoundation", "CFRunLoopGetCurrent", c_void_p)
_add_source = function("CoreFoundation", "CFRunLoopAddSource", None, c_void_p, c_void_p, c_void_p)
_run_loop = function("CoreFoundation", "CFRunLoopRunInMode", c_int32, c_void_p, c_double, c_bool)
RUN_FINISHED = 1


def looks(bindings: Sequence[Binding]) -> Looks[Held]:
    wanted = {(CODES[each.key], sum(FLAGS[name] for name in each.modifiers)): each.event for each in bindings}
    down: dict[int, KeyEvent] = {}

    def pass_on(_proxy: int, kind: int, event: int, _context: int) -> int | None:
        if kind not in (KEY_DOWN, KEY_UP):  # The system switched the tap off, and a release may have been missed.
            down.clear()
            _enable_tap(tap, True)
            return event
        code = _field(event, KEY_CODE)
        if kind == KEY_UP:
            return None if down.pop(code, None) else event
        if meaning := wanted.get((code, _flags(event) & sum(FLAGS.values()))):
            down.setdefault(code, meaning)
        return None if code in down else event

    callback = Callback(pass_on)
    tap = _create_tap(SESSION_TAP, HEAD, FILTER, 1 << KEY_DOWN | 1 << KEY_UP, callback, None)
    if not tap:
        raise SaysoError(
            "For the global key, allow your terminal under System Settings, Privacy & Security, Accessibility, "
            "and start Sayso again."
        )
    source = _create_source(None, tap, 0)
    try:
        _add_source(_this_loop(), source, MODE)
        yield Held()
        while _run_loop(MODE, 1.0, True) != RUN_FINISHED:
            yield Held(down.values())
        raise ConnectionError("the event tap was removed")
    finally:
        _invalidate(tap)
        release(source)
        release(tap)
