"""A virtual screen to paint on, a tiny detector, and a conversation that watches and speaks first."""

import os
import subprocess
from contextlib import asynccontextmanager, contextmanager
from unittest import mock

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from sayso import config
from sayso.app.talk import Talk
from sayso.app.unasked import unasked
from sayso.config.desktop import DesktopSettings
from sayso.config.vision import VisionSettings
from sayso.config.watch import SpeakFirstSettings, WatchSettings
from tests.support import needs
from tests.support.conversing import conversing

CLASSES = ("red thing", "green thing", "blue thing")


@contextmanager
def virtual_screen(folder, width=320, height=200):
    """Yields its pixels as rows of blue, green, red and a spare byte. Xvfb keeps them in a file, after a header."""
    command = [needs.program("Xvfb"), "-displayfd", "1", "-noreset", "-nolisten", "tcp", "-nocursor", "-fbdir", folder]
    command += ["-screen", "0", f"{width}x{height}x24"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        try:
            with mock.patch.dict(os.environ, DISPLAY=f":{int(server.stdout.readline())}"):
                file = np.memmap(os.path.join(folder, "Xvfb_screen0"), np.uint8)  # noqa: PTH118
                yield file[-width * height * 4 :].reshape(height, width, 4)
        finally:
            server.terminate()


def tiny_yolo(path, layout="v8", names=CLASSES):
    """Each cell of a 64 by 64 grid is a box, whose three class scores are its red, green and blue."""
    scores, cells = np.eye(3), 64 * 64
    weights = np.vstack([np.zeros((5 if layout == "v5" else 4, 3)), scores])
    bias = np.zeros(len(weights))
    if layout == "v5":
        bias[4] = 1
    if layout == "finished":  # every box is of class 0, and as sure as it is red
        weights, bias = np.vstack([np.zeros((4, 3)), scores[0], np.zeros(3)]), np.zeros(6)
    constants = {"weights": weights[:, :, None, None].astype("f"), "bias": bias.astype("f")}
    constants["shape"] = np.array([1, len(weights), cells])
    nodes = [
        helper.make_node("AveragePool", ["images"], ["cells"], kernel_shape=[2, 2], strides=[2, 2]),
        helper.make_node("Conv", ["cells", "weights", "bias"], ["grid"]),
        helper.make_node("Reshape", ["grid", "shape"], ["boxes"]),
        helper.make_node("Transpose", ["boxes"], ["output0"], perm=[0, 1, 2] if layout == "v8" else [0, 2, 1]),
    ]
    graph = helper.make_graph(
        nodes,
        "tiny",
        [helper.make_tensor_value_info("images", TensorProto.FLOAT, [1, 3, 128, 128])],
        [helper.make_tensor_value_info("output0", TensorProto.FLOAT, None)],
        [numpy_helper.from_array(value, name) for name, value in constants.items()],
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
    if names:
        helper.set_model_props(model, {"names": repr(dict(enumerate(names)))})
    onnx.save(model, path)
    return path


@asynccontextmanager
async def attended(*script, vision=None, watch=None, speak_first=None, before=None):
    """Yields the user, with `talk`. It has a real conversation, mind and holds, and no microphone."""
    sections = {
        "desktop": DesktopSettings(listen_when_locked=True),
        "vision": VisionSettings(**vision or {}),
        "watch": WatchSettings(**{"enabled": watch is not None} | (watch or {})),
        "speak_first": SpeakFirstSettings(
            **{"enabled": speak_first is not None, "quiet_hours": ""} | (speak_first or {})
        ),
    }
    settings = config.load().model_copy(update=sections)
    async with conversing(*script) as user:
        gate = mock.Mock(pressed=False, busy=False, holds=())
        gate.hold = lambda holds: setattr(gate, "holds", holds)
        events = user.conversation._events
        user.talk = Talk(
            settings, events, mock.Mock(), user.mind, user.conversation, gate, mock.AsyncMock(return_value={})
        )
        if before:
            before(user)
        async with unasked(user.talk, settings, user.shared):
            yield user
