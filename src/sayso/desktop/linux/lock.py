"""Whether the screen is locked, from logind."""

from dbus_fast import BusType, DBusError

from sayso.desktop.linux.bus import Interface, connected
from sayso.desktop.watching import Absent, Report

LOGIND = Interface("org.freedesktop.login1", "/org/freedesktop/login1", "org.freedesktop.login1.Manager")


async def watch(report: Report[bool]) -> None:
    async with connected(BusType.SYSTEM) as bus:
        try:
            # "auto" is this process's session, or the user's graphical one. Signals come from its real path.
            path = await bus.call(LOGIND, "GetSession", "s", "auto")
        except DBusError as error:
            raise Absent("there is no login session") from error
        session = Interface(LOGIND.service, path, "org.freedesktop.DBus.Properties")
        await bus.follow(LOGIND.service, f"path='{path}',member='PropertiesChanged'")
        while True:
            locked = await bus.call(session, "Get", "ss", "org.freedesktop.login1.Session", "LockedHint")
            report(locked.value)
            await bus.next()
