"""Looking through the camera, with ffmpeg."""

from __future__ import annotations

import os
import re
import shutil
import sys
import tempfile
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from sayso.core import folders
from sayso.core.errors import Denied, SaysoError
from sayso.guard import Context, Plan, Result, Tier, Tool
from sayso.guard.children import run_child
from sayso.tools._looking import Look, look
from sayso.tools._problem import telling_problems

if TYPE_CHECKING:
    from PIL import Image

SYSTEM = sys.platform
SETTLE_S = 0.7  # A camera's first frames are dark.
TIMEOUT_S = 15


def webcam(params: Look, context: Context) -> Result | Plan:
    _check_allowed(context)
    if context.caller.tainted:
        return Plan("Take a picture with the camera.", action=params.model_dump(), harmless=True)
    return perform(params.model_dump(), context)


@telling_problems
def perform(action: Mapping[str, Any], context: Context) -> Result:
    _check_allowed(context)  # A plan can wait longer than the setting stays on.
    return look(lambda: _snapshot(context), action["question"], context)


def _check_allowed(context: Context) -> None:
    if not context.settings.vision.webcam:
        raise Denied("The camera is off. To let Sayso use it, set vision.webcam.")


def _snapshot(context: Context) -> Image.Image:
    from PIL import Image

    if not (ffmpeg := shutil.which("ffmpeg")):
        raise SaysoError("The camera needs ffmpeg, which is not installed.")
    with tempfile.TemporaryDirectory(dir=folders.made_home()) as folder:
        frame = os.path.join(folder, "frame.bmp")
        output = ["-ss", str(SETTLE_S), "-frames:v", "1", "-update", "1", frame]
        done = run_child([ffmpeg, "-v", "error", *_input(ffmpeg, context), *output], context, timeout_s=TIMEOUT_S)
        if done.status or not os.path.exists(frame):
            reason = done.stderr.strip().partition("\n")[0].rpartition("] ")[2]
            raise SaysoError(f"The camera gave no picture. Check vision.camera. {reason}")
        with Image.open(frame) as picture:
            return picture.convert("RGB")


def _input(ffmpeg: str, context: Context) -> list[str]:
    camera = context.settings.vision.camera
    match SYSTEM:
        case "darwin":  # ffmpeg's own default of 29.97 frames a second is refused by most Mac cameras.
            return ["-f", "avfoundation", "-framerate", "30", "-i", f"{camera or 'default'}:none"]
        case "win32":
            return ["-f", "dshow", "-i", f"video={camera or _first_on_windows(ffmpeg, context)}"]
    return ["-f", "v4l2", "-i", camera or "/dev/video0"]


def _first_on_windows(ffmpeg: str, context: Context) -> str:
    listing = run_child([ffmpeg, "-list_devices", "true", "-f", "dshow", "-i", "dummy"], context, timeout_s=TIMEOUT_S)
    if not (found := re.search(r'"(.+)" \(.*video', listing.stderr)):
        raise SaysoError("This computer has no camera.")
    return found[1]


tool = Tool(
    "webcam",
    "Take one picture with the camera, and answer a question about it with the vision model.",
    Look,
    webcam,
    Tier.UNDOABLE,
    untrusted=True,
    private=True,
    perform=perform,
)
