"""The global keys, as hot keys: Sayso sees no other key, and no window sees these."""

import contextlib
import ctypes
from collections.abc import Sequence
from ctypes import wintypes

from sayso.core.errors import SaysoError
from sayso.desktop.keys import Binding, Held
from sayso.desktop.watching import Looks

MODIFIERS = {"alt": 0x1, "ctrl": 0x2, "shift": 0x4, "super": 0x8}
MOD_NOREPEAT = 0x4000
CODES = {"space": 0x20, "comma": 0xBC, "period": 0xBE} | {f"f{n}": 0x6F + n for n in range(1, 21)}
WM_HOTKEY = 0x0312
QS_ALLINPUT = 0x04FF
PM_REMOVE = 1
IS_DOWN = 0x8000


def looks(bindings: Sequence[Binding]) -> Looks[Held]:
    user32 = ctypes.CDLL("user32")
    with contextlib.ExitStack() as registered:
        for id, binding in enumerate(bindings):
            modifiers = MOD_NOREPEAT + sum(MODIFIERS[name] for name in binding.modifiers)
            if not user32.RegisterHotKey(None, id, modifiers, _code(binding)):
                raise SaysoError(binding.taken())
            registered.callback(user32.UnregisterHotKey, None, id)
        down: set[Binding] = set()
        message = wintypes.MSG()
        while True:
            yield Held(binding.event for binding in down)
            # A hot key has no message for its release, so one that is down is polled.
            user32.MsgWaitForMultipleObjects(0, None, False, 10 if down else 1000, QS_ALLINPUT)
            down = {binding for binding in down if user32.GetAsyncKeyState(_code(binding)) & IS_DOWN}
            while user32.PeekMessageW(ctypes.pointer(message), None, 0, 0, PM_REMOVE):
                if message.message == WM_HOTKEY:
                    down.add(bindings[message.wParam])


def _code(binding: Binding) -> int:
    return CODES.get(binding.key) or ord(binding.key.upper())
