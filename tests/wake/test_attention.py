"""The gate in wake mode, with the real ear and real takes."""

import pytest
import soxr

from sayso.audio.playback import Speaker
from sayso.core.clock import RATE, SPEAKER_RATE
from sayso.ear.holds import Hold
from sayso.ear.wake.attention import FIRST_WORD_S
from sayso.mouth import earcons
from tests.support.spoken import silence, speech
from tests.support.woken import FOLLOW_UP_S, Rig, jarvis

COMMAND = "turn on the kitchen lights"


@pytest.fixture
async def rig():
    return Rig()


async def woken(rig):
    await rig.hear(jarvis(10), silence(0.6))
    assert rig.attention.awake


async def test_nothing_before_the_word_reaches_the_ear(rig):
    await rig.hear(speech("My password is purple monkey."))
    assert (rig.told, rig.attention.awake) == ([], False)
    await rig.hear(jarvis(11), silence(0.8), speech(COMMAND))
    await rig.pause()
    assert (rig.turns, rig.cues) == ([COMMAND], [True])


@pytest.mark.parametrize("speaker", [12, 13, 14])
async def test_a_command_in_the_same_breath_is_whole_and_no_chime_drowns_it(rig, speaker):
    await rig.hear(jarvis(speaker), speech(COMMAND))
    await rig.pause()
    assert (rig.turns, rig.cues) == ([COMMAND], [])


async def test_the_word_alone_is_no_turn_and_sleep_returns(rig):
    await woken(rig)
    await rig.pause()
    await rig.hear(silence(FIRST_WORD_S))
    assert (rig.turns, rig.cues, rig.attention.awake) == ([], [True, False], False)


async def test_it_stays_awake_through_a_reply_and_its_follow_up_window(rig):
    await woken(rig)
    rig.replying = True
    await rig.hear(silence(FIRST_WORD_S + 1))
    rig.replying = False
    await rig.hear(silence(FOLLOW_UP_S - 0.5), speech(COMMAND))
    await rig.pause()
    await rig.hear(silence(FOLLOW_UP_S), speech("And the hall."))
    await rig.pause()
    assert rig.turns == [COMMAND]


async def test_the_word_is_dropped_from_the_front_of_an_interruption_but_not_from_a_sentence(rig):
    await woken(rig)
    rig.replying = True
    await rig.hear(silence(2.5), jarvis(12), speech(COMMAND))
    await rig.pause()
    await rig.hear(silence(2), speech("Please tell me a story about Jarvis and his friends."))
    await rig.pause()
    assert rig.turns == [COMMAND, "please tell me a story about jarvis and his friends"]


async def test_its_own_voice_does_not_wake_it_but_the_user_can_over_it(rig):
    reply = speech("My name is Jarvis.")
    rig.replying = True
    await rig.hear(reply, silence(0.5), played=True)
    assert not rig.attention.awake
    await rig.hear(silence(2), speech("The tea is ready."), played=True)
    await rig.hear(reply, silence(0.5))
    assert rig.attention.awake


async def test_the_chimes_are_neither_a_wake_nor_speech():
    rig, speaker = Rig("vad"), Speaker()
    speaker.connected = True
    for listening in (True, False):
        earcons.chime(speaker, listening)
        sound = soxr.resample(speaker.with_chimes(silence(1.5)), SPEAKER_RATE, RATE)
        assert sound.max() > 0.1
        await rig.hear(sound)
    assert rig.told == []


async def test_a_call_ends_the_window_without_a_sound(rig):
    await woken(rig)
    rig.gate.hold((Hold("call:1", "Zoom"),))
    await rig.hear(jarvis(11), silence(0.5))
    assert not rig.open
    rig.gate.hold(())
    await rig.hear(speech(COMMAND))
    await rig.pause()
    assert (rig.turns, rig.cues, rig.open) == ([], [True], True)
    await woken(rig)


async def test_the_key_needs_no_word(rig):
    rig.gate.press()
    await rig.hear(speech(COMMAND))
    rig.gate.release()
    await rig.pause()
    assert rig.turns == [COMMAND]


@pytest.mark.parametrize(("hold", "turns"), [("call:1", [COMMAND]), ("mute", [])])
async def test_a_call_keeps_the_words_so_far_and_mute_drops_them(hold, turns):
    rig = Rig("vad")
    await rig.hear(speech(COMMAND)[:-800])
    rig.gate.hold((Hold(hold, "it"),))
    assert not rig.gate.press()
    await rig.pause()
    assert (rig.turns, len(rig.notices)) == (turns, 1)


async def test_a_lost_microphone_is_retaken_twice_and_the_words_are_kept():
    rig = Rig("ptt")
    rig.gate.press()
    for part in ("Turn on", "the kitchen", "lights."):
        assert rig.open
        await rig.hear(speech(part))
        rig.gate.lose_microphone()
    assert not rig.open
    await rig.pause()
    assert [turn.replace(",", "") for turn in rig.turns] == [COMMAND]
