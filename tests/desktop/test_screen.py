import asyncio
import subprocess

import pytest
from PIL import Image

from sayso.core.errors import BadUsage, Denied, SaysoError
from sayso.desktop.screen import Region, capture
from tests.support import needs
from tests.support.dbus_services import Portal


def test_a_screen_and_a_region_in_their_true_colours(display):
    subprocess.run([needs.program("xsetroot"), "-mod", "16", "16", "-fg", "#ff8000", "-bg", "#0000ff"], check=True)
    whole = capture(1)
    assert (whole.size, whole.getpixel((0, 0)), whole.getpixel((1, 1))) == ((320, 200), (255, 128, 0), (0, 0, 255))
    corner = capture(region=Region(303, 191, 100, 100))
    assert (corner.size, corner.getpixel((0, 0)), corner.getpixel((1, 1))) == ((17, 9), (0, 0, 255), (255, 128, 0))
    with pytest.raises(BadUsage, match="has 1"):
        capture(2)
    with pytest.raises(BadUsage, match="320 by 200"):
        capture(region=Region(400, 0, 10, 10))


def test_no_display_is_a_clear_error():
    with pytest.raises(SaysoError, match="Cannot see the screen"):
        capture()


async def test_wayland_asks_the_portal_and_leaves_no_file(bus, monkeypatch, tmp_path):
    monkeypatch.setenv("WAYLAND_DISPLAY", "wayland-0")
    with pytest.raises(SaysoError, match="xdg-desktop-portal"):
        await asyncio.to_thread(capture)
    async with Portal(bus) as portal:
        portal.picture = tmp_path / "屏幕 1.png"
        Image.new("RGBA", (40, 30), "red").save(portal.picture)
        image = await asyncio.to_thread(capture, region=Region(5, 5, 10, 20))
        assert (image.size, image.getpixel((0, 0)), portal.picture.exists()) == ((10, 20), (255, 0, 0), False)
        portal.outcome = 1
        with pytest.raises(Denied):
            await asyncio.to_thread(capture)
