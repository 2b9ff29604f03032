"""Linux's keyring (GNOME Keyring, KWallet, KeePassXC), read through the Secret Service API.

It finds what `keyring set` stores. That library would bring 17 MB of cryptography for this one look-up.
"""

from contextlib import suppress
from typing import Any

from jeepney import DBusAddress, DBusErrorResponse, MatchRule, message_bus, new_method_call
from jeepney.io.blocking import DBusConnection, open_dbus_connection
from jeepney.wrappers import unwrap_msg

NAME = "org.freedesktop.secrets"
SERVICE = DBusAddress("/org/freedesktop/secrets", NAME, "org.freedesktop.Secret.Service")
PROMPT = "org.freedesktop.Secret.Prompt"
NO_PROMPT = "/"
ANSWER_S, TYPING_S = 10, 120


def get_password(service: str, username: str) -> str | None:
    """None also where there is no keyring, or the user leaves it locked."""
    with suppress(KeyError, OSError, RuntimeError, DBusErrorResponse), open_dbus_connection() as bus:
        unlocked, locked = _call(bus, SERVICE, "SearchItems", "a{ss}", {"service": service, "username": username})
        if locked and not unlocked:
            _unlock(bus, locked)
        _, session = _call(bus, SERVICE, "OpenSession", "sv", "plain", ("s", ""))
        [secrets] = _call(bus, SERVICE, "GetSecrets", "aoo", unlocked or locked, session)
        for _session, _parameters, value, _type in secrets.values():
            return str(value, "utf-8", "replace")
    return None


def _unlock(bus: DBusConnection, items: list[str]) -> None:
    """The desktop asks the user for the keyring's password."""
    _, prompt = _call(bus, SERVICE, "Unlock", "ao", items)
    if prompt != NO_PROMPT:
        completed = MatchRule(type="signal", path=prompt, interface=PROMPT, member="Completed")
        bus.send_and_get_reply(message_bus.AddMatch(completed), timeout=ANSWER_S)
        with bus.filter(completed) as signals:
            _call(bus, DBusAddress(prompt, NAME, PROMPT), "Prompt", "s", "")
            bus.recv_until_filtered(signals, timeout=TYPING_S)


def _call(bus: DBusConnection, target: DBusAddress, method: str, signature: str, *body: object) -> Any:
    return unwrap_msg(bus.send_and_get_reply(new_method_call(target, method, signature, body), timeout=ANSWER_S))
