import numpy as np
import pytest
import soxr

from sayso.audio import files
from sayso.audio.echo import STEP, EchoCanceller, EchoPath
from sayso.audio.playback import Speaker
from sayso.core.clock import BLOCK, RATE, SPEAKER_RATE, loudness, samples
from sayso.engines.vad import VoiceDetector
from tests.support.spoken import recogniser, silence, speech

REPLY = "Most people would agree with you about that, although the details depend on where you live. " * 2


def through_canceller(echo_gain, user=None, user_at=5, delay=0.05):
    """What the ear gets while REPLY plays."""
    played = speech(REPLY)
    heard = np.concatenate([silence(delay), played * echo_gain])[: len(played)]
    if user is not None:
        heard[samples(user_at) : samples(user_at) + len(user)] += user
    references = files.in_blocks([soxr.resample(played, RATE, SPEAKER_RATE)], BLOCK * STEP)
    canceller = EchoCanceller()
    cleaned = map(canceller.clean, files.in_blocks([heard], BLOCK), references)
    return np.concatenate([block for blocks in cleaned for block in blocks])


@pytest.mark.parametrize("delay", [0.05, 0.3], ids=["wired", "bluetooth"])
def test_its_own_voice_is_not_taken_for_speech(delay):
    detector = VoiceDetector()
    assert max(map(detector.chance, files.in_blocks([through_canceller(0.7, delay=delay)], BLOCK))) < 0.5


@pytest.mark.parametrize("at", [0, 0.1, 0.3, 5])
def test_with_a_headset_the_user_is_not_muted_by_the_reply(at):
    user = speech("Hold on a moment.")
    assert loudness(through_canceller(0, user, at)[samples(at) :][: len(user)]) > 0.9 * loudness(user)


def test_sound_held_back_is_dropped_when_the_microphone_closes():
    canceller, tone = EchoCanceller(), np.sin(np.arange(BLOCK * STEP, dtype=np.float32))
    assert not canceller.clean(tone[:BLOCK], tone)
    canceller.restart()
    assert not canceller.release()


def test_the_user_is_understood_over_an_open_speaker():
    heard = through_canceller(0.2, speech("Please stop talking now."))[samples(4.8) : samples(7.2)]
    assert "stop" in recogniser().recognise(heard).text.lower()


def test_a_closed_playback_drops_late_writes():
    speaker = Speaker()
    playback = speaker.playback()
    playback.close()
    playback.write(np.ones(480, np.float32))
    playback.paused = False
    assert not speaker.next_block(480).any()


@pytest.mark.parametrize(("afterwards", "possible"), [(0.1, False), (0, True)], ids=["interrupted", "unplugged"])
def test_the_proof_of_a_headset_outlasts_an_interruption_but_not_an_echo(afterwards, possible):
    path = EchoPath()
    for heard, played, blocks in [(0, 0.1, 60), (0.1, 0.1, 6), (afterwards, 0, 80), (0, 0.1, 1)]:
        for _ in range(blocks):
            path.observe(heard, played)
    assert path.possible is possible
