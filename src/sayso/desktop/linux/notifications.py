"""Call notifications, overheard on the session bus. Only the name of the program that rings leaves this module."""

import asyncio
import contextlib
import dataclasses
from collections.abc import Sequence

from dbus_fast import DBusError, Message, MessageType

from sayso.desktop.linux.bus import DAEMON, connected
from sayso.desktop.ringing import Notification, Ringing
from sayso.desktop.watching import Absent, Report

SERVICE = "org.freedesktop.Notifications"
MONITORING = dataclasses.replace(DAEMON, name="org.freedesktop.DBus.Monitoring")
RULES = [
    f"interface='{SERVICE}'",
    f"type='method_return',sender='{SERVICE}'",  # The reply to `Notify` has the new notification's id.
]


async def watch(more_phrases: Sequence[str], report: Report[dict[str, str]]) -> None:
    ringing, now = Ringing(more_phrases), asyncio.get_running_loop().time
    async with connected() as bus:
        try:
            await bus.call(MONITORING, "BecomeMonitor", "asu", RULES, 0)
        except DBusError as error:
            raise Absent("this bus allows no monitors") from error
        previous = None
        while True:
            report(ringing.holds(now()))
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout_at(ringing.next_expiry()):
                    message = await bus.next()
                if not _is_passed_on(message, previous):
                    _overhear(message, ringing, now())
                previous = message


def _overhear(message: Message, ringing: Ringing, now: float) -> None:
    match message.member, message.body:
        case "Notify", [str(app), int(replaces), _, str(summary), str(body), _, dict(hints), _]:
            category = str(hints["category"].value) if "category" in hints else ""
            until_answered = f"{message.sender}/{message.serial}"
            ringing.shown(replaces or until_answered, Notification(app, summary, body, category), now)
        case "NotificationClosed" | "CloseNotification", [int(id), *_]:
            ringing.closed(id)
        case _, [int(id)] if message.message_type is MessageType.METHOD_RETURN:
            ringing.renamed(f"{message.destination}/{message.reply_serial}", id)


def _is_passed_on(message: Message, previous: Message | None) -> bool:
    """GNOME's notification service sends each notification on to the shell, so it is overheard twice."""
    return (
        previous is not None
        and message.member == previous.member == "Notify"
        and message.sender != previous.sender
        and message.body[:5] == previous.body[:5]
    )
