import ctypes
import functools
import subprocess
import sys

import pytest

from sayso.desktop import system
from tests.support import needs
from tests.support.dbus import PrivateBus


@pytest.fixture(autouse=True)
def empty_user_folders(monkeypatch, tmp_path):
    for name in ("HOME", "XDG_DATA_HOME", "XDG_CONFIG_HOME"):
        monkeypatch.setenv(name, str(tmp_path))


@pytest.fixture
def bus(monkeypatch):
    with PrivateBus() as bus:
        for name in ("DBUS_SESSION_BUS_ADDRESS", "DBUS_SYSTEM_BUS_ADDRESS"):
            monkeypatch.setenv(name, bus.address)
        yield bus


@pytest.fixture
def display(monkeypatch):
    command = [needs.program("Xvfb"), "-displayfd", "1", "-noreset", "-nolisten", "tcp", "-screen", "0", "320x200x24"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        try:
            monkeypatch.setenv("DISPLAY", f":{int(server.stdout.readline())}")
            yield server
        finally:
            server.terminate()


@pytest.fixture
def pretend(monkeypatch):
    """Run another system's adapters, with every C library standing for the given object."""

    def be(name, libraries):
        monkeypatch.setattr(system, "SYSTEM", name)
        monkeypatch.setattr(ctypes, "CDLL", lambda _: Library(libraries))

    yield be
    for name in [name for name in sys.modules if name.startswith(("sayso.desktop.windows.", "sayso.desktop.macos."))]:
        del sys.modules[name]


class Library:
    def __init__(self, functions):
        self._functions = functions

    def __getattr__(self, name):
        return functools.partial(getattr(self._functions, name))  # Takes `argtypes`, as a method would not.
