"""Desktop services for a private bus, answering as their specifications say."""

import contextlib
import itertools

from dbus_fast import Message, MessageType, Variant
from dbus_fast.aio import MessageBus


class Service:
    """Owns `name` on a bus. A call goes to the method of its name, which returns a signature and values."""

    name = ""

    def __init__(self, bus):
        self._address = bus.address

    async def __aenter__(self):
        self.connection = await MessageBus(self._address).connect()
        self.connection.add_message_handler(self._receive)
        await self.connection.request_name(self.name)
        return self

    async def __aexit__(self, *_):
        self.connection.disconnect()
        with contextlib.suppress(EOFError, OSError):
            await self.connection.wait_for_disconnect()

    def _receive(self, message):
        if message.message_type is MessageType.METHOD_CALL and hasattr(self, message.member):
            signature, *values = getattr(self, message.member)(message, *message.body)
            return Message.new_method_return(message, signature, values)
        return None

    def emit(self, path, interface, member, signature, *values):
        self.connection.send(Message.new_signal(path, interface, member, signature, list(values)))


class Notifications(Service):
    name = "org.freedesktop.Notifications"
    ids = itertools.count(1)

    def GetServerInformation(self, _):
        return "ssss", "test", "test", "1", "1.2"

    def GetCapabilities(self, _):
        return "as", ["body"]

    def Notify(self, _, app, replaces, *rest):
        return "u", replaces or next(self.ids)

    def dismiss(self, id):
        self.emit("/org/freedesktop/Notifications", self.name, "NotificationClosed", "uu", id, 2)


class Logind(Service):
    name = "org.freedesktop.login1"
    session = "/org/freedesktop/login1/session/_32"
    locked = False

    def GetSession(self, _, id):
        return "o", self.session

    def Get(self, _, interface, name):
        assert (interface, name) == (f"{self.name}.Session", "LockedHint")
        return "v", Variant("b", self.locked)

    def lock(self, locked):
        self.locked = locked
        change = f"{self.name}.Session", {"LockedHint": Variant("b", locked)}, []
        self.emit(self.session, "org.freedesktop.DBus.Properties", "PropertiesChanged", "sa{sv}as", *change)


class Portal(Service):
    name = "org.freedesktop.portal.Desktop"
    path = "/org/freedesktop/portal/desktop"
    app_id = picture = None
    outcome = 0

    def Register(self, _, app_id, options):
        self.app_id = app_id
        return ("",)

    def CreateSession(self, message, options):
        self.session = self._handle("session", message, options["session_handle_token"])
        return self._respond(message, options, session_handle=Variant("s", self.session))

    def BindShortcuts(self, message, session, shortcuts, window, options):
        assert session == self.session
        self.triggers = {about["preferred_trigger"].value: id for id, about in shortcuts}
        return self._respond(message, options, shortcuts=Variant("a(sa{sv})", shortcuts))

    def Screenshot(self, message, window, options):
        return self._respond(message, options, uri=Variant("s", self.picture.as_uri()))

    def key(self, signal, trigger):
        interface = "org.freedesktop.portal.GlobalShortcuts"
        self.emit(self.path, interface, signal, "osta{sv}", self.session, self.triggers[trigger], 0, {})

    def _handle(self, kind, message, token):
        return f"{self.path}/{kind}/{message.sender[1:].replace('.', '_')}/{token.value}"

    def _respond(self, message, options, **results):
        handle = self._handle("request", message, options["handle_token"])
        # The response may overtake the reply that names its handle.
        self.emit(
            handle, "org.freedesktop.portal.Request", "Response", "ua{sv}", self.outcome if self.app_id else 2, results
        )
        return "o", handle
