"""Screenshots. They block, so call them from a worker thread."""

import asyncio
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

import mss
from PIL import Image

from sayso.core.errors import BadUsage, Denied, SaysoError
from sayso.desktop.system import on_wayland
from sayso.desktop.watching import Absent

CONSENT_TIMEOUT_S = 60


@dataclass(frozen=True)
class Region:
    left: int
    top: int
    width: int
    height: int


def capture(screen: int | None = None, region: Region | None = None) -> Image.Image:
    """One screen, counted from 1, or all of them. A region is in the pixels of that picture."""
    image = _from_portal(screen) if on_wayland() else _from_display(screen)
    if region is None:
        return image
    left, top = max(region.left, 0), max(region.top, 0)
    right, bottom = min(region.left + region.width, image.width), min(region.top + region.height, image.height)
    if left >= right or top >= bottom:
        raise BadUsage(f"That region covers none of the screen, which is {image.width} by {image.height} pixels.")
    return image.crop((left, top, right, bottom))


def _from_display(screen: int | None) -> Image.Image:
    try:
        with mss.MSS() as display:
            screens = display.monitors  # The first is all of them together.
            if screen is not None and not 1 <= screen < len(screens):
                raise BadUsage(f"There is no screen {screen}: this computer has {len(screens) - 1}.")
            shot = display.grab(screens[screen or 0])
    except mss.ScreenShotError as error:
        raise SaysoError(f"Cannot see the screen: {error}") from error
    return Image.frombytes("RGB", (shot.width, shot.height), shot.bgra, "raw", "BGRX")


def _from_portal(screen: int | None) -> Image.Image:
    if screen is not None:
        raise BadUsage("Wayland gives one picture of all screens. Choose a region of it instead of a screen.")
    file = Path(url2pathname(urlsplit(asyncio.run(_ask_portal())).path))
    try:
        with Image.open(file) as image:
            return image.convert("RGB")
    finally:
        file.unlink(missing_ok=True)  # The portal saved it for us, often among the user's pictures.


async def _ask_portal() -> str:
    from dbus_fast import DBusError, Variant

    from sayso.desktop.linux.portal import Refused, portal, request

    try:
        async with asyncio.timeout(CONSENT_TIMEOUT_S), portal() as bus:
            results = await request(bus, "Screenshot.Screenshot", "s", "", interactive=Variant("b", False))
    except (Refused, TimeoutError) as error:
        raise Denied("The desktop did not allow a screenshot.") from error
    except (Absent, DBusError, OSError) as error:
        raise SaysoError(f"Screenshots on Wayland need xdg-desktop-portal: {error}") from error
    return str(results["uri"])
