import asyncio
import subprocess

import pytest
from pydantic import ValidationError

from sayso.config.desktop import DesktopSettings
from tests.support import needs
from tests.support.dbus_services import Portal
from tests.support.desktop import running
from tests.support.waiting import until


async def xdotool(words):
    await asyncio.to_thread(subprocess.run, [needs.program("xdotool"), *words.split()], check=True)


def test_chords_are_read_as_people_write_them():
    assert DesktopSettings(speak_key=" Cmd + Control + . ").speak_key == "ctrl+super+period"
    assert DesktopSettings(speak_key="F9").speak_key == "f9"


@pytest.mark.parametrize("chord", ["space", "shift+f", "ctrl", "hyper+a", "ctrl+", DesktopSettings().add_key])
def test_chords_that_cannot_work_are_refused(chord):
    with pytest.raises(ValidationError):
        DesktopSettings(speak_key=chord)


async def test_x11_hold_add_and_cancel(display):
    async with running() as desktop:
        await until(lambda: desktop.watches("key"))
        await xdotool("key space ctrl+space comma ctrl+alt+shift+space")
        # Long enough to auto-repeat, and with the modifiers let go first.
        await xdotool("keydown ctrl+alt+space sleep 0.8 keyup ctrl+alt sleep 0.2")
        await until(lambda: desktop.keys)
        assert desktop.keys == ["down"]
        await xdotool("keyup space key Num_Lock Caps_Lock ctrl+alt+comma ctrl+alt+period")
        await xdotool("keydown ctrl+alt+space key period keyup space keyup ctrl+alt")
        await until(lambda: len(desktop.keys) >= 8)
    assert desktop.keys == ["down", "up", "add", "up", "cancel", "down", "cancel", "up"]


async def test_x11_a_held_key_is_let_go_when_the_display_goes(display):
    async with running(speak_key="f9") as desktop:
        await until(lambda: desktop.watches("key"))
        await xdotool("keydown F9")
        await until(lambda: desktop.keys)
        display.terminate()
        await until(lambda: desktop.keys == ["down", "up"])


async def test_x11_a_key_that_is_taken_is_named(display, monkeypatch, tmp_path, capfd):
    (tmp_path / ".Xauthority").touch()
    async with running() as first:
        await until(lambda: first.watches("key"))
        monkeypatch.setenv("SAYSO_HOME", str(tmp_path / "second"))
        async with running() as second:
            await until(lambda: second.notices)
    assert "Another program has the key ctrl+alt+space" in second.notices[0]
    assert capfd.readouterr().out == ""


async def test_wayland_binds_through_the_portal_and_again_when_it_restarts(bus, monkeypatch, tmp_path):
    monkeypatch.setenv("WAYLAND_DISPLAY", "wayland-0")
    async with Portal(bus) as portal, running() as desktop:
        await until(lambda: desktop.watches("key"))
        assert (tmp_path / "applications" / f"{portal.app_id}.desktop").exists()
        for signal in ("Activated", "Activated", "Deactivated"):
            portal.key(signal, "CTRL+ALT+space")
        portal.key("Activated", "CTRL+ALT+comma")
        await portal.connection.release_name(portal.name)
        async with Portal(bus) as restarted:
            await until(lambda: restarted.app_id and desktop.watches("key"))
            restarted.key("Activated", "CTRL+ALT+period")
            await until(lambda: len(desktop.keys) == 5)
    assert desktop.keys == ["down", "up", "add", "up", "cancel"]


async def test_wayland_without_the_portal_points_to_sayso_press(bus, monkeypatch):
    monkeypatch.setenv("WAYLAND_DISPLAY", "wayland-0")
    async with running() as desktop:
        await until(lambda: desktop.notices)
    assert "sayso press" in desktop.notices[0]
