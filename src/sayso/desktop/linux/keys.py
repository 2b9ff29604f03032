"""The global keys on X11. They are grabbed: Sayso sees no other key, and no window sees these."""

import contextlib
import itertools
import os
import select
from collections.abc import Sequence
from typing import Any

from Xlib import XK, X, display, error, xauth

from sayso.core.errors import SaysoError
from sayso.desktop.keys import Binding, Held, KeyEvent
from sayso.desktop.watching import Absent, Looks

MASKS = {"ctrl": X.ControlMask, "alt": X.Mod1Mask, "shift": X.ShiftMask, "super": X.Mod4Mask}
# A grab matches modifiers exactly, so it is repeated for Caps Lock and Num Lock.
LOCKS = (0, X.LockMask, X.Mod2Mask, X.LockMask | X.Mod2Mask)

# The library prints warnings about an empty ~/.Xauthority to standard output, where `--json` allows none.
xauth.print = lambda *_: None


def looks(bindings: Sequence[Binding]) -> Looks[Held]:
    if not os.environ.get("DISPLAY"):
        raise Absent("there is no display")
    with contextlib.closing(display.Display()) as server:
        grabbed = {_grab(server, binding): binding.event for binding in bindings}
        down: dict[int, KeyEvent] = {}
        while True:
            yield Held(down.values())
            for event in _key_events(server):
                if event.type == X.KeyRelease:
                    down.pop(event.detail, None)
                elif meaning := grabbed.get((event.detail, event.state & sum(MASKS.values()))):
                    down.setdefault(event.detail, meaning)
                yield Held(down.values())


def _grab(server: Any, binding: Binding) -> tuple[int, int]:
    code = server.keysym_to_keycode(XK.string_to_keysym(binding.keysym))
    if not code:
        raise SaysoError(f"This keyboard has no key {binding.key}. Choose other keys under [desktop].")
    mask = sum(MASKS[name] for name in binding.modifiers)
    refused = error.CatchError(error.BadAccess)
    for lock in LOCKS:
        server.screen().root.grab_key(code, mask | lock, False, X.GrabModeAsync, X.GrabModeAsync, onerror=refused)
    server.sync()
    if refused.get_error():
        raise SaysoError(binding.taken())
    return code, mask


def _key_events(server: Any) -> list[Any]:
    """Wait up to a second for presses and releases, and leave out auto-repeat."""
    if server.pending_events() or select.select([server], [], [], 1)[0]:
        server.sync()  # A repeat is a release and a press at one instant: have both in hand.
    events = []
    while server.pending_events():
        if (event := server.next_event()).type in (X.KeyPress, X.KeyRelease):
            events.append(event)
    return [
        event
        for event, after in itertools.zip_longest(events, events[1:])
        if not (event.type == X.KeyRelease and after and (after.detail, after.time) == (event.detail, event.time))
    ]
