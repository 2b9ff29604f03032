"""Requests to the desktop portal, through which Wayland offers global keys and screenshots."""

import contextlib
import secrets
import sys
from collections.abc import AsyncIterator
from typing import Any

import platformdirs
from dbus_fast import DBusError, Variant, unpack_variants

from sayso.desktop.autostart import AS_MODULE
from sayso.desktop.linux.bus import Bus, Interface, connected
from sayso.desktop.linux.launcher import APP_ID, desktop_entry

SERVICE = "org.freedesktop.portal.Desktop"
PATH = "/org/freedesktop/portal/desktop"


class Refused(Exception):
    """The user, or the desktop, said no."""


@contextlib.asynccontextmanager
async def portal() -> AsyncIterator[Bus]:
    async with connected() as bus:
        await bus.follow(SERVICE, f"path_namespace='{PATH}'")
        # Newer portals serve only programs that have a desktop entry; older ones have no registry.
        entry = platformdirs.user_data_path() / "applications" / f"{APP_ID}.desktop"
        text = desktop_entry([sys.executable, *AS_MODULE, "talk"])
        with contextlib.suppress(OSError):
            entry.parent.mkdir(parents=True, exist_ok=True)
            if not entry.exists() or entry.read_text(encoding="utf-8") != text:
                entry.write_text(text, encoding="utf-8")
        with contextlib.suppress(DBusError):
            registry = Interface(SERVICE, PATH, "org.freedesktop.host.portal.Registry")
            await bus.call(registry, "Register", "sa{sv}", APP_ID, {})
        yield bus


async def request(bus: Bus, method: str, signature: str, *body: object, **options: Variant) -> dict[str, Any]:
    """Call a method such as `Screenshot.Screenshot`, and wait for its results, which may need the user's consent."""
    name, member = method.split(".")
    interface = Interface(SERVICE, PATH, f"org.freedesktop.portal.{name}")
    handle = await bus.call(interface, member, signature + "a{sv}", *body, options | {"handle_token": token()})
    while True:
        message = await bus.next()
        if (message.path, message.member) == (handle, "Response"):
            outcome, results = message.body
            if outcome != 0:
                raise Refused
            return dict(unpack_variants(results))


def token() -> Variant:
    return Variant("s", f"sayso{secrets.token_hex(8)}")
