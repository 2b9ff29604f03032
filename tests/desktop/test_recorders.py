import asyncio
import contextlib
import subprocess
import sys

import miniaudio
import pytest

from sayso.desktop.recorders import Recorder, RecordingCalls
from tests.support.desktop import running
from tests.support.waiting import until

on_both = pytest.mark.parametrize("sound", ["pulseaudio", "pipewire"], indirect=True)
METER = "import pulsectl; pulsectl.Pulse('meter').get_peak_sample('mic', 30)"


@on_both
async def test_overlapping_calls_hold_until_the_last_ends(sound):
    async with running() as desktop:
        with sound.call("Zoom"):
            await desktop.held_by("Zoom")
            with sound.call("Firefox"):
                await desktop.held_by("Zoom", "Firefox")
            await desktop.held_by("Zoom")
        await desktop.held_by()


@on_both
async def test_meters_monitors_filters_ignored_programs_and_sayso_itself_are_not_calls(sound):
    async with running() as desktop:
        sound.pactl("load-module", "module-remap-source", "source_name=filtered", "master=mic")
        sound.launch(sys.executable, "-c", METER, stderr=subprocess.DEVNULL)
        with (
            sound.call("OBS"),
            sound.call("Visualiser", device="speaker.monitor"),
            contextlib.closing(miniaudio.CaptureDevice(backends=[miniaudio.Backend.PULSEAUDIO])) as own,
        ):
            next(discard := (None for _ in iter(int, 1)))
            own.start(discard)
            await until(lambda: len(sound.listeners()) == 4)
            with sound.call("Zoom", device="filtered"):
                await desktop.held_by("Zoom")
        assert {hold.cause for change in desktop.changes for hold in change} == {"Zoom"}


@pytest.mark.parametrize("sound", ["pipewire"], indirect=True)
async def test_a_native_pipewire_program_is_known_by_its_client(sound, tmp_path):
    async with running() as desktop:
        program = sound.launch("pw-record", tmp_path / "take.wav")
        await desktop.held_by("pw-record")
        assert desktop._recording.callers[0].pid == program.pid


@on_both
async def test_a_call_is_known_at_the_start_goes_with_the_server_and_is_noticed_again(sound):
    with sound.call("Zoom"):
        await until(sound.listeners)
        async with running() as desktop:
            assert [str(hold) for hold in desktop.holds.current] == ["a call (Zoom)"]
            sound.kill()
            await desktop.held_by()
            sound.start()
            with sound.call("Teams"):
                await desktop.held_by("Teams")
    assert desktop.notices == ["Lost track of who is using the microphone. Reconnecting."]


async def test_two_polite_programs_that_open_together_settle_on_one():
    loop, recording, opened = asyncio.get_running_loop(), set(), []

    def on_holds(name, holds):
        if not holds:
            opened.append(loop.time())
        (recording.discard if holds else recording.add)(name)
        for other in watchers.keys() - {name}:
            loop.call_later(0.005, watchers[other].saw, [Recorder(name, 1, name)] if not holds else [])

    watchers = {name: RecordingCalls([], lambda holds, name=name: on_holds(name, holds)) for name in "ab"}
    for name in watchers:
        on_holds(name, {})
    await until(lambda: loop.time() - opened[-1] > 0.7 and recording)
    assert len(recording) == 1


async def test_ignore_adds_the_program_that_records_and_the_running_sayso_takes_it_up(sound, sayso, home):
    (home / "config.toml").write_text("# Mine\n")
    async with running() as desktop:
        assert "No other program" in (await asyncio.to_thread(sayso, "ignore", status=1)).stderr
        with sound.call("Dictaphone"):
            with sound.call("Zoom"):
                await desktop.held_by("Dictaphone", "Zoom")
                assert "Dictaphone, Zoom" in (await asyncio.to_thread(sayso, "ignore", status=2)).stderr
            await desktop.held_by("Dictaphone")
            assert "a call (Dictaphone)" in (await asyncio.to_thread(sayso, "status")).stdout
            await asyncio.to_thread(sayso, "ignore")
            assert not desktop.holds
    saved = (home / "config.toml").read_text()
    assert saved.startswith("# Mine\n") and '"Dictaphone"' in saved and '"obs"' in saved


async def test_ignore_works_while_no_sayso_runs(sound, sayso):
    with sound.call("Dictaphone"):
        await until(sound.listeners)
        assert sayso("ignore", "--json").lines == [{"ignored": ["Dictaphone"]}]
