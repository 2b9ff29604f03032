"""The global keys on Wayland, where the desktop asks the user and has the last word on which keys they are."""

from collections.abc import Sequence

from dbus_fast import DBusError, Variant

from sayso.core.errors import SaysoError
from sayso.desktop.keys import Binding, Held, KeyEvent
from sayso.desktop.linux.bus import Bus
from sayso.desktop.linux.portal import Refused, portal, request, token
from sayso.desktop.watching import Report

MODIFIERS = {"ctrl": "CTRL", "alt": "ALT", "shift": "SHIFT", "super": "LOGO"}
DESCRIPTIONS = {KeyEvent.DOWN: "Hold to speak", KeyEvent.ADD: "Hold to add more", KeyEvent.CANCEL: "Cancel"}


async def watch(bindings: Sequence[Binding], report: Report[Held]) -> None:
    async with portal() as bus:
        try:
            session = await _bind(bus, bindings)
        except (DBusError, Refused) as error:
            raise SaysoError("This desktop gave Sayso no global key. Bind one to `sayso press` instead.") from error
        held = Held()
        while True:
            report(held)
            message = await bus.next()
            match message.member, message.body:
                case "Activated", [owner, id, *_] if owner == session:
                    held |= {KeyEvent(id)}
                case "Deactivated", [owner, id, *_] if owner == session:
                    held -= {KeyEvent(id)}
                case "Closed", _ if message.path == session:
                    raise ConnectionError("the desktop closed the session")


async def _bind(bus: Bus, bindings: Sequence[Binding]) -> str:
    created = await request(bus, "GlobalShortcuts.CreateSession", "", session_handle_token=token())
    session: str = created["session_handle"]
    shortcuts = [(binding.event.value, _describe(binding)) for binding in bindings]
    bound = await request(bus, "GlobalShortcuts.BindShortcuts", "oa(sa{sv})s", session, shortcuts, "")
    if not bound.get("shortcuts"):
        raise Refused
    return session


def _describe(binding: Binding) -> dict[str, Variant]:
    trigger = "+".join([*(MODIFIERS[name] for name in binding.modifiers), binding.keysym])
    return {"description": Variant("s", DESCRIPTIONS[binding.event]), "preferred_trigger": Variant("s", trigger)}
