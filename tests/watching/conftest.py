import pytest

from sayso.mind.speaking_first import remarks
from sayso.mind.watching import watcher
from tests.support.dbus import PrivateBus
from tests.support.dbus_services import Logind
from tests.support.screens import virtual_screen


@pytest.fixture(autouse=True)
def hurried(monkeypatch):
    monkeypatch.setattr(remarks, "TICK_S", 0.01)
    monkeypatch.setattr(remarks, "LULL_S", 0.05)
    monkeypatch.setattr(watcher, "STILL_SHARE", 1)


@pytest.fixture
def screen(tmp_path):
    with virtual_screen(tmp_path) as pixels:
        yield pixels


@pytest.fixture
async def logind(monkeypatch):
    with PrivateBus() as bus:
        monkeypatch.setenv("DBUS_SYSTEM_BUS_ADDRESS", bus.address)
        async with Logind(bus) as service:
            yield service
