"""From the desktop's watchers through the holds and the real gate to the microphone."""

import asyncio
import contextlib
from unittest import mock

from hypothesis import given
from hypothesis import strategies as st

from sayso.app.talk import Talk
from sayso.config import Settings
from sayso.core.errors import SaysoError
from sayso.core.events import Events
from sayso.desktop import mute
from sayso.desktop.keys import KeyEvent
from sayso.ear.one_turn import OneTurn
from tests.desktop.test_holds import ALL_CLEAR, STEPS, simulated_desktop
from tests.support.spoken import recogniser, silence
from tests.support.woken import Rig

MODES = st.sampled_from(["ptt", "vad", "wake"])
USES = st.one_of(
    st.tuples(st.just("key"), st.sampled_from(KeyEvent)),
    st.tuples(st.just("mode"), MODES),
    st.tuples(st.sampled_from(["meeting", "lend"]), st.booleans()),
    st.tuples(st.sampled_from(["lose", "sound"]), st.none()),
)
THE_END = [*ALL_CLEAR, ("lock", {"state": False}), ("meeting", False), ("lend", False), ("key", KeyEvent.CANCEL)]
KEYLESS = Settings(desktop={"speak_key": "", "add_key": "", "cancel_key": ""})


@given(MODES, st.lists(STEPS | USES, max_size=30))
async def test_the_microphone_is_never_open_under_a_hold_and_always_comes_back(mode, steps):
    rig, meeting, lent = Rig(mode), False, False
    with simulated_desktop() as world, contextlib.ExitStack() as loan:
        talk = Talk(KEYLESS, Events(), mock.Mock(), mock.Mock(), mock.Mock(), rig.gate, mock.AsyncMock())
        async with talk.desktop.running():
            for name, change in [*steps, *THE_END]:
                match name:
                    case "mute":
                        talk.desktop.mute(change)
                    case "meeting":
                        talk.desktop.holds.replace("meeting", {"meeting": "a meeting"} if (meeting := change) else {})
                    case "key":
                        talk.key(change)
                    case "mode":
                        rig.gate.switch(mode := change)
                    case "lend" if change:
                        with contextlib.suppress(SaysoError):
                            loan.enter_context(rig.gate.lent_to(OneTurn(recogniser(), None, None)))
                            lent = True
                    case "lend":
                        loan.close()
                        lent = False
                    case "lose":
                        rig.gate.lose_microphone()
                    case "sound":
                        await rig.hear(silence(0.02))
                    case _:
                        world[name].set(**change)
                for _ in range(6):
                    await asyncio.sleep(0)
                if meeting or mute.is_muted() or any(each.up and each.state for each in world.values()):
                    assert not (rig.open or rig.gate.pressed or rig.attention.awake)
                else:
                    assert rig.open == (mode != "ptt" or rig.gate.pressed or lent)
            assert rig.open == (mode != "ptt")
            assert rig.gate.press() and rig.open
