"""A D-Bus connection whose messages are read as a stream."""

import asyncio
import contextlib
from collections.abc import AsyncIterator
from dataclasses import dataclass
from typing import Any

from dbus_fast import BusType, DBusError, InvalidAddressError, Message, MessageType
from dbus_fast.aio import MessageBus

from sayso.desktop.watching import Absent


@dataclass(frozen=True)
class Interface:
    service: str
    path: str
    name: str


DAEMON = Interface("org.freedesktop.DBus", "/org/freedesktop/DBus", "org.freedesktop.DBus")


class Bus:
    def __init__(self, connection: MessageBus) -> None:
        self._connection = connection
        self._inbox: asyncio.Queue[Message | None] = asyncio.Queue()
        self._needed: str | None = None
        connection.add_message_handler(self._receive)
        self._closed = asyncio.ensure_future(connection.wait_for_disconnect())  # type: ignore[no-untyped-call]
        self._closed.add_done_callback(self._on_closed)

    async def call(self, interface: Interface, method: str, signature: str = "", *body: object) -> Any:
        """The first value of the reply, if it has one."""
        reply = await self._connection.call(
            Message(interface.service, interface.path, interface.name, method, signature=signature, body=list(body))
        )
        if reply.message_type is MessageType.ERROR:
            raise DBusError(str(reply.error_name), reply.body[0] if reply.body else "")
        return reply.body[0] if reply.body else None

    async def follow(self, service: str, match: str) -> None:
        """Receive a service's signals. If it stops, `next` fails as if the bus had."""
        self._needed = service
        for rule in (f"sender='{service}',{match}", f"member='NameOwnerChanged',arg0='{service}'"):
            await self.call(DAEMON, "AddMatch", "s", f"type='signal',{rule}")

    async def next(self) -> Message:
        message = await self._inbox.get()
        if message is None:
            raise ConnectionError("D-Bus closed the connection")
        if message.member == "NameOwnerChanged" and message.body[0] == self._needed and message.body[1]:
            raise ConnectionError(f"{self._needed} stopped")
        return message

    async def close(self) -> None:
        self._connection.disconnect()
        await asyncio.wait([self._closed])

    def _receive(self, message: Message) -> bool:
        if message.reply_serial and message.destination == self._connection.unique_name:
            return False  # For `call`.
        self._inbox.put_nowait(message)
        return True  # Or the library would answer other programs' calls, for which a monitor is disconnected.

    def _on_closed(self, closed: asyncio.Future[Any]) -> None:
        if not closed.cancelled():
            closed.exception()  # Marks it as seen.
        self._inbox.put_nowait(None)


@contextlib.asynccontextmanager
async def connected(kind: BusType = BusType.SESSION) -> AsyncIterator[Bus]:
    try:
        connection = await MessageBus(bus_type=kind).connect()
    except (InvalidAddressError, FileNotFoundError, KeyError) as error:
        raise Absent("there is no D-Bus") from error
    bus = Bus(connection)
    try:
        yield bus
    finally:
        await bus.close()
