import asyncio
import contextlib
from unittest import mock

from hypothesis import given
from hypothesis import strategies as st

from sayso.core.errors import SaysoError
from sayso.desktop import mute, recorders, system, watching
from sayso.desktop.recorders import Recorder
from sayso.desktop.watching import Watch
from sayso.ear.holds import Hold, Holds
from tests.support.desktop import Observed, running
from tests.support.waiting import PATIENCE_S


def test_a_source_replaces_only_its_own_holds_and_changes_are_told_once():
    changes = []
    holds = Holds(changes.append)
    holds.replace("recording", {"call:1": "Zoom", "call:2": "Firefox"})
    holds.replace("lock", {"lock": "the screen lock"})
    holds.replace("lock", {"lock": "the screen lock"})
    holds.replace("recording", {})
    assert [len(change) for change in changes] == [2, 3, 1]
    assert holds.current == (Hold("lock", "the screen lock"),)
    assert holds.has("lock") and not holds.has("call")


class Facility:
    """Something to watch, which can break while the world goes on changing."""

    def __init__(self, state):
        self.state, self.up, self.changed = state, True, asyncio.Event()

    async def watch(self, report):
        while self.up:
            self.changed.clear()
            report(self.state)
            await self.changed.wait()
        raise ConnectionError

    def set(self, **values):
        vars(self).update(values)
        self.changed.set()


@contextlib.contextmanager
def simulated_desktop():
    world = {"recorders": Facility([]), "ringing": Facility({}), "lock": Facility(False)}
    with (
        mock.patch.multiple(watching, FIRST_RETRY_S=0),
        mock.patch.multiple(recorders, BACK_OFF_S=(0, 0)),
        mock.patch.multiple(
            system,
            recorders=lambda: world["recorders"].watch,
            call_notifications=lambda _: world["ringing"].watch,
            lock=lambda: world["lock"].watch,
        ),
    ):
        yield world


IDS = st.sets(st.sampled_from("abc"))
STEPS = st.one_of(
    st.tuples(st.just("recorders"), IDS.map(lambda ids: {"state": [Recorder(id, 1, id) for id in sorted(ids)]})),
    st.tuples(st.just("ringing"), IDS.map(lambda ids: {"state": {f"call:{id}": id for id in ids}})),
    st.tuples(st.just("lock"), st.fixed_dictionaries({"state": st.booleans()})),
    st.tuples(st.sampled_from(["recorders", "ringing", "lock"]), st.fixed_dictionaries({"up": st.booleans()})),
    st.tuples(st.just("mute"), st.booleans()),
)
ALL_CLEAR = [("mute", False), *((name, {"state": none}) for name, none in [("recorders", []), ("ringing", {})])]


@given(st.lists(STEPS, max_size=25))
async def test_the_microphone_is_never_open_under_a_hold_and_always_comes_back(steps):
    with simulated_desktop() as world:
        async with running(speak_key="", add_key="", cancel_key="") as desktop:
            for name, change in [*steps, *ALL_CLEAR, ("lock", {"state": False})]:
                desktop.mute(change) if name == "mute" else world[name].set(**change)
                for _ in range(6):
                    await asyncio.sleep(0)
                is_open = not (desktop.changes and desktop.changes[-1])
                assert is_open != (mute.is_muted() or any(each.up and each.state for each in world.values()))
            assert is_open


async def test_a_machine_with_nothing_to_watch_starts_quietly(capfd):
    async with running() as desktop:
        await asyncio.sleep(0.2)
        assert not any(desktop.status()["watching"].values())
    assert (desktop.notices, desktop.changes, *capfd.readouterr()) == ([], [], "", "")


async def test_a_missing_library_is_not_tried_again():
    with mock.patch("importlib.import_module", side_effect=OSError("libpulse.so.0: no such file")):
        notices = []
        await asyncio.wait_for(Watch("it", system.recorders(), list, []).run(notices.append), PATIENCE_S)
    assert notices == []


async def test_a_watcher_that_keeps_failing_is_mentioned_once(monkeypatch):
    monkeypatch.setattr(watching, "FIRST_RETRY_S", 0)
    failures, notices = [SaysoError("Give up."), *[ConnectionError()] * 5], []

    async def flaky(report):
        report(True)
        raise failures.pop()

    await Watch("the lock", flaky, bool, False).run(notices.append)
    assert notices == ["Lost track of the lock. Reconnecting.", "Give up."]


async def test_stopping_does_not_lift_a_hold(monkeypatch):
    monkeypatch.setattr(system, "lock", lambda: Facility(True).watch)
    desktop = Observed()
    async with desktop.running():
        pass
    assert desktop.holds.has("lock")
