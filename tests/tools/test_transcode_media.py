import json
import os
import subprocess

import psutil
import pytest

from sayso.core.tether import is_alive
from sayso.guard import Done, Failed
from sayso.tools import transcode_media
from tests.support import needs
from tests.support.guarded import files_in, fill, tree
from tests.support.processes import started
from tests.support.waiting import wait_until


def film(path):
    sources = ["-f", "lavfi", "-i", "testsrc=size=65x49:duration=0.3", "-f", "lavfi", "-i", "sine=duration=0.3"]
    subprocess.run([needs.program("ffmpeg"), "-v", "error", *sources, "-c:v", "mpeg4", f"file:{path}"], check=True)


def streams(path):
    command = [needs.program("ffprobe"), "-v", "error", "-show_entries", "stream=codec_name,height", "-of", "csv=p=0"]
    return subprocess.run([*command, path], capture_output=True, text=True, check=True).stdout.split()


def test_two_films_with_one_stem_give_two_outputs(root, guard, call):
    film(root / "a.mp4")
    film(root / "a.mov")
    before = tree(root)
    assert isinstance(call("transcode_media", path=root), Done)
    assert [streams(root / "converted" / name) for name in ("a.mp4", "a (2).mp4")] == [["h264,48", "aac"]] * 2
    guard.undo()
    assert tree(root) == before


def test_other_formats_and_an_awkward_name(root, call):
    film(source := root / "-i 100%d:x.mkv")
    call("transcode_media", path=source, format="mp3", destination=root)
    call("transcode_media", path=source, codec="hevc", max_height=32, destination=root)
    assert streams(source.with_suffix(".mp3")) == ["mp3"]
    assert streams(source.with_suffix(".mp4")) == ["hevc,32", "aac"]


def test_software_takes_over_when_the_hardware_fails(root, guard, call, monkeypatch):
    film(root / "a.mov")
    monkeypatch.setattr(transcode_media, "_encoders", lambda *_: ["missing_nvenc", "libx264"])
    assert isinstance(call("transcode_media", path=root), Done)
    assert guard.audit.events(grep="libx264")


def test_a_damaged_file_or_a_playlist_fails_alone(root, call):
    film(root / "good.mov")
    fill(root, {"bad.mp4": "nonsense", "list.mp4": "ffconcat version 1.0\nfile good.mov\n"})
    outcome = call("transcode_media", path=root)
    assert (type(outcome), outcome.result.facts["failed"]) == (Failed, 2)
    assert set(files_in(root / "converted")) == {"good.mp4"}


def test_av1(root, call):
    film(root / "a.mov")
    assert isinstance(call("transcode_media", path=root, codec="av1"), Done)
    assert streams(root / "converted/a.mp4") == ["av1,48", "aac"]


def test_what_is_converted_already_is_skipped_until_something_differs(root, call):
    def converted(**options):
        return call("transcode_media", path=root, destination=root, format="wav", **options).result.facts["files"]

    film(root / "a.mov")
    assert [converted(), converted()] == [1, 0]
    film(root / "b.mov")
    assert converted() == 1
    (root / "a.wav").unlink()
    assert converted() == 1
    os.utime(root / "b.mov", (0, 0))
    (root / "b.wav").unlink()
    assert [converted(), converted()] == [1, 0]
    assert call("transcode_media", path=root / "a.mov", destination=root, format="flac").result.facts["files"] == 1


@pytest.mark.skipif(os.name == "nt", reason="The stand-in is a shell script")
def test_ffmpeg_ends_with_a_sayso_that_is_killed(root, tmp_path, monkeypatch):
    (ffmpeg := tmp_path / "ffmpeg").write_text("#!/bin/sh\nexec sleep 100\n")
    ffmpeg.chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    params = json.dumps({"path": str(fill(root, ["a.mp4"])), "format": "mp3"})
    with started("run", "transcode_media", "--execute", "--params", params) as sayso:
        family = psutil.Process(sayso.pid).children
        [child] = wait_until(lambda: [each for each in family(recursive=True) if each.name() == "sleep"])
    wait_until(lambda: not is_alive(child))
