import base64
import io
import sys

import pytest
from PIL import Image

from sayso.config.vision import VisionSettings
from sayso.core.errors import Denied
from sayso.desktop import screen
from sayso.guard import Caller, Done, Refused, Waiting
from sayso.tools import _vision, webcam
from tests.desktop.conftest import display  # noqa: F401
from tests.support import needs
from tests.support.guarded import NOBODY, guard_for
from tests.support.mcp_client import connected
from tests.support.model_server import ModelServer, Reply

RED = Image.new("RGB", (3840, 2160), "red")


@pytest.fixture
def model(monkeypatch):
    with ModelServer("A plain picture.") as server:
        monkeypatch.setenv("SAYSO_VISION__BASE_URL", server.url)
        monkeypatch.setenv("SAYSO_VISION__NAME", "scripted")
        monkeypatch.delenv("WAYLAND_DISPLAY", raising=False)
        yield server


@pytest.fixture
def camera(tmp_path, monkeypatch):
    """The real ffmpeg, with a blue picture in place of the device. Gives the file of the arguments that it got."""
    record, program = tmp_path / "arguments", tmp_path / "ffmpeg"
    program.write_text(f"""#!{sys.executable}
import os, sys
if "-list_devices" in sys.argv:
    sys.exit('[dshow @ 01] "Microphone" (audio)\\n[dshow @ 01] "HD Camera (2)" (video)')
open({str(record)!r}, "w").write(" ".join(sys.argv))
output = sys.argv[sys.argv.index("-i") + 2 :]
os.execv({needs.program("ffmpeg")!r}, ["ffmpeg", "-f", "lavfi", "-i", "color=blue:s=64x48", *output])
""")
    program.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    return record


def picture_sent(model):
    url = model.requests[-1].messages[-1]["content"][0]["image_url"]["url"]
    return Image.open(io.BytesIO(base64.b64decode(url.removeprefix("data:image/jpeg;base64,"))))


@pytest.mark.usefixtures("display")
def test_describes_the_screen_and_audits_none_of_it(model):
    guard = guard_for()
    outcome = guard.call("screenshot", {"question": "Which colour?"}, NOBODY)
    assert isinstance(outcome, Done) and outcome.untrusted and outcome.message == "A plain picture."
    assert picture_sent(model).size == (320, 200)
    assert not guard.audit.events(grep="plain picture") and not guard.audit.events(grep="colour")
    assert "no screen 2" in guard.call("screenshot", {"screen": 2}, NOBODY).message
    model.script = [Reply("No such model", status=404)]
    assert "Check vision.name" in guard.call("screenshot", {}, NOBODY).message


def test_with_no_model_no_picture_is_taken(monkeypatch):
    monkeypatch.setattr(screen, "capture", None)
    assert "vision.base_url" in guard_for().call("screenshot", {}, NOBODY).message


@pytest.mark.parametrize("name", ["qwen3-vl:235b-cloud", "gemini-2.5-flash"])
def test_a_local_server_that_forwards_needs_the_opt_in(model, monkeypatch, name):
    monkeypatch.setenv("SAYSO_VISION__NAME", name)
    monkeypatch.setattr(screen, "capture", lambda _: RED)
    assert isinstance(guard_for().call("screenshot", {}, NOBODY), Refused) and not model.requests
    monkeypatch.setenv("SAYSO_VISION__ALLOW_REMOTE", "true")
    assert isinstance(guard_for().call("screenshot", {}, NOBODY), Done)


@pytest.mark.parametrize("url", ["https://models.example/v1", "http://desk.lan:11434/v1"])
def test_another_computer_needs_the_opt_in(url):
    with pytest.raises(Denied, match="allow_remote"):
        _vision.destination(VisionSettings(base_url=url, name="llava"))


async def test_the_budget_is_checked_first_and_charged_after(model):
    settings = VisionSettings(base_url=model.url, name="scripted", prices={"input": 10, "output": 100})
    audit = guard_for().audit
    with pytest.raises(Denied, match="budget"):
        await _vision.describe(RED, "What?", settings, audit.begin("test", "poor", budget_usd=0.01))
    assert not model.requests
    run = audit.begin("test", "rich", budget_usd=1)
    assert await _vision.describe(RED, "What?", settings, run) == "A plain picture."
    assert run.left_usd == pytest.approx(1 - (20 * 10 + 5 * 100) / 1e6)
    assert picture_sent(model).width < RED.width


def test_the_camera_has_its_own_opt_in_and_asks_after_untrusted_text(model, camera, monkeypatch):
    assert "vision.webcam" in guard_for().call("webcam", {}, NOBODY).message
    monkeypatch.setenv("SAYSO_VISION__WEBCAM", "true")
    waiting = guard_for().call("webcam", {}, Caller("test", tainted=True))
    assert isinstance(waiting, Waiting)
    monkeypatch.delenv("SAYSO_VISION__WEBCAM")
    assert isinstance(guard_for().settle(waiting, True, NOBODY), Refused)
    assert not camera.exists()


@pytest.mark.parametrize(
    ("system", "device"),
    [("linux", "v4l2 -i /dev/video0"), ("darwin", "-i default:none"), ("win32", "dshow -i video=HD Camera (2) ")],
)
def test_takes_one_frame_and_keeps_none(model, camera, monkeypatch, home, system, device):
    monkeypatch.setenv("SAYSO_VISION__WEBCAM", "true")
    monkeypatch.setattr(webcam, "SYSTEM", system)
    assert guard_for().call("webcam", {}, NOBODY).message == "A plain picture."
    assert device in camera.read_text() and picture_sent(model).getpixel((9, 9))[2] > 240
    assert not list(home.rglob("*.bmp"))


def test_a_missing_camera_or_ffmpeg_is_named(model, monkeypatch, tmp_path):
    needs.program("ffmpeg")
    monkeypatch.setenv("SAYSO_VISION__WEBCAM", "true")
    monkeypatch.setenv("SAYSO_VISION__CAMERA", str(tmp_path / "unplugged"))
    assert "The camera gave no picture" in guard_for().call("webcam", {}, NOBODY).message
    monkeypatch.setenv("PATH", str(tmp_path))
    assert "needs ffmpeg" in guard_for().call("webcam", {}, NOBODY).message


async def test_mcp_clients_see_the_screen_only_if_the_user_shares_it(model, monkeypatch):
    monkeypatch.setattr(screen, "capture", lambda _: RED)
    assert "vision.share_with_mcp" in guard_for().call("screenshot", {}, Caller("mcp")).message
    async with connected(guard_for()) as client:
        assert {"screenshot", "webcam"}.isdisjoint(tool.name for tool in (await client.list_tools()).tools)
    assert not model.requests
    monkeypatch.setenv("SAYSO_VISION__SHARE_WITH_MCP", "true")
    async with connected(guard_for()) as client:
        assert not (await client.call_tool("screenshot")).is_error
