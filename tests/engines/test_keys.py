"""Keys from a real GNOME Keyring, stored by the `keyring` command as the manual says."""

import os
import subprocess
import sys

import pytest

from sayso.core.errors import BadUsage
from sayso.engines.keys import api_key
from tests.support import needs
from tests.support.dbus import PrivateBus
from tests.support.pulse import wait_until

jeepney, blocking = pytest.importorskip("jeepney"), pytest.importorskip("jeepney.io.blocking")
NAME = "org.freedesktop.secrets"


@pytest.fixture
def bus(monkeypatch, tmp_path):
    with PrivateBus() as session:
        monkeypatch.setenv("DBUS_SESSION_BUS_ADDRESS", session.address)
        command = [needs.program("gnome-keyring-daemon"), "--foreground", "--components=secrets", "--unlock"]
        own = os.environ | dict.fromkeys(["HOME", "XDG_DATA_HOME", "XDG_RUNTIME_DIR"], str(tmp_path))
        with (
            subprocess.Popen(command, stdin=subprocess.PIPE, env=own) as daemon,
            blocking.open_dbus_connection() as connection,
        ):
            try:
                daemon.stdin.write(b"password")
                daemon.stdin.close()
                wait_until(lambda: connection.send_and_get_reply(jeepney.message_bus.NameHasOwner(NAME)).body[0])
                store = [sys.executable, "-m", "keyring", "set", "sayso", "LAB_KEY"]
                subprocess.run(store, input=b"sk-lab\n", check=True, timeout=20)
                yield connection
            finally:
                daemon.kill()


def test_a_stored_key_is_found_and_a_variable_comes_first(bus, monkeypatch):
    assert api_key("LAB_KEY") == "sk-lab"
    with pytest.raises(BadUsage, match="keyring set sayso OTHER_KEY"):
        api_key("OTHER_KEY")
    monkeypatch.setenv("LAB_KEY", "sk-variable")
    assert api_key("LAB_KEY") == "sk-variable"


def test_a_keyring_that_stays_locked_gives_no_key(bus):
    service = jeepney.DBusAddress("/org/freedesktop/secrets", NAME, "org.freedesktop.Secret.Service")
    bus.send_and_get_reply(
        jeepney.new_method_call(service, "Lock", "ao", (["/org/freedesktop/secrets/collection/login"],))
    )
    with pytest.raises(BadUsage, match="missing"):
        api_key("LAB_KEY")


def test_no_session_bus_is_no_keyring(monkeypatch):
    monkeypatch.delenv("DBUS_SESSION_BUS_ADDRESS")
    with pytest.raises(BadUsage, match="missing"):
        api_key("LAB_KEY")
