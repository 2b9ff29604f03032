"""The ear with its real models. Time is counted in samples, so sound is fed as fast as it can be taken."""

import asyncio
import itertools
import re
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sayso.audio import files
from sayso.audio.echo import SILENCE, EchoCanceller
from sayso.core.clock import BLOCK, samples
from sayso.core.events import Events, Partial
from sayso.ear import ear as module
from sayso.ear.ear import Ear
from sayso.ear.heard import Guess, Readiness, Utterance
from sayso.ear.patience import LONGEST_WAIT_S, patience_s
from sayso.ear.segmenter import Cue, Segmenter
from sayso.ear.transcribe import transcribe
from sayso.engines.recogniser import Transcript
from sayso.engines.vad import VoiceDetector
from tests.support.spoken import recogniser, recording, recordings, silence, speech, turn_model

STORY = """First we saw a tiger asleep under a tree, and later a rabbit ran across the road, while a monkey threw
fruit at the visitors, who had come to feed the elephant, but my sister was afraid of a spider on the wall, so we went
to watch a dolphin jump through a ring, and had some chicken for lunch, before we found a turtle in the pond, rode on a
donkey around the park, and waved goodbye to a penguin, because it was time to take the bus home"""
ANIMALS = ["tiger", "rabbit", "monkey", "elephant", "spider", "dolphin", "chicken", "turtle", "donkey", "penguin"]


async def listen(*sounds, turns=None, events=None, keep_in=None, tail_s=2.5, readiness=lambda: Readiness.WAITING):
    heard, cleaner = [], EchoCanceller()
    ear = Ear(recogniser(), turns, events or Events(), heard.append, readiness, keep_in)
    for block in files.in_blocks([silence(0.3), *sounds, silence(tail_s)], BLOCK):
        ear.hear(*cleaner.clean(block, SILENCE))
        if ear._segmenter.state is Cue.PAUSE and (work := asyncio.all_tasks() - {asyncio.current_task()}):
            await asyncio.wait(work)
    return heard


def turns_in(heard):
    return [each.event.transcript for each in heard if isinstance(each, Utterance)]


def words(text):
    return re.findall(r"\w+", text.lower())


def story():
    return [speech(" ".join(STORY.split()))]


async def test_a_sentence_is_guessed_at_then_delivered():
    events = Events()
    with events.watch() as queue:
        heard = await listen(speech("What is the capital of France?"), events=events)
        assert isinstance(queue.get_nowait(), Partial)
    *_, guess, utterance = heard
    assert isinstance(guess, Guess)
    assert words(guess.text) == words(utterance.event.transcript) == words("what is the capital of france")
    assert utterance.event.started_utc <= utterance.event.ended_utc
    assert "audio_path" not in utterance.event.record()


async def test_routing_that_never_ends_does_not_hold_the_turn():
    heard = await listen(speech("What is the capital of France?"), readiness=lambda: Readiness.ROUTING)
    assert len(turns_in(heard)) == 1


@pytest.mark.parametrize("word", ["yes", "no"])
async def test_a_lone_word_is_a_turn(word):
    assert len(turns_in(await listen(speech(f"{word}.")))) == 1


async def test_a_thinking_pause_is_waited_out():
    halves = speech("I would like to know about the"), silence(0.7), speech("history of Rome.")
    (turn,) = turns_in(await listen(*halves))
    assert {"like", "history"} <= set(words(turn))


async def test_few_real_speakers_are_cut_off_in_mid_sentence():
    counts = [len(turns_in(await listen(clip, turns=turn_model()))) for clip, _ in recordings("speech-en/pauses")]
    assert min(counts) == 1
    assert sum(count > 1 for count in counts) <= 3


@pytest.mark.parametrize("name", ["dishes", "background", "room-tone-2"])
async def test_noise_gives_no_transcript(name):
    noise = recording(f"noise/{name}.flac")
    noise *= 0.5 / np.abs(noise).max()
    assert turns_in(await listen(noise)) == []
    assert list(transcribe([noise], recogniser(), VoiceDetector())) == []


async def test_a_breath_gives_no_transcript():
    breath = recording("speech-en/commands/set-a-timer-for-5-minutes.flac")[: samples(0.45)]
    assert turns_in(await listen(breath * (0.5 / np.abs(breath).max()))) == []


@pytest.mark.parametrize("deaf", [range(220), range(143, 220)], ids=["late", "wavering"])
async def test_no_word_is_lost_when_the_detector_misses_the_start(monkeypatch, deaf):
    chance, calls = VoiceDetector.chance, itertools.count()
    monkeypatch.setattr(VoiceDetector, "chance", lambda *sound: chance(*sound) * (next(calls) not in deaf))
    (turn,) = turns_in(await listen(silence(1), speech("Monkeys and elephants live in the forest.")))
    assert words(turn)[:3] == ["monkeys", "and", "elephants"]


async def test_the_turn_ends_in_steady_noise():
    sound = np.random.default_rng(1).normal(0, 0.015, samples(8)).astype(np.float32)
    said = speech("Please open the garden door.")
    sound[samples(1) : samples(1) + len(said)] += said
    assert "garden" in turns_in(await listen(sound, tail_s=0))[0]


async def test_speech_past_the_longest_turn_is_split_and_not_lost(monkeypatch):
    monkeypatch.setattr(module, "LONGEST_TURN_S", 20)
    turns = turns_in(await listen(*story()))
    assert len(turns) >= 2
    assert [word for word in words(" ".join(turns)) if word in ANIMALS] == ANIMALS


def test_a_long_file_is_transcribed_whole():
    passages = list(transcribe(story() * 2, recogniser(), VoiceDetector()))
    assert len(passages) >= 3
    assert [word for each in passages for word in words(each.transcript.text) if word in ANIMALS] == ANIMALS * 2


async def test_a_turn_can_be_dropped_while_it_is_being_recognised():
    heard = []
    ear = Ear(recogniser(), None, Events(), heard.append)
    for block in files.in_blocks([speech("Delete everything.")], BLOCK):
        ear.hear(block)
    ear.end_turn()
    assert ear.busy
    ear.drop_ended_turns()
    await asyncio.wait(asyncio.all_tasks() - {asyncio.current_task()})
    assert (turns_in(heard), ear.busy) == ([], False)


async def test_audio_is_kept_only_on_request(tmp_path):
    utterance = (await listen(speech("Good morning."), keep_in=tmp_path / "kept"))[-1]
    assert Path(utterance.event.audio_path).parent == tmp_path / "kept"
    assert sum(map(len, files.read(Path(utterance.event.audio_path)))) > samples(0.5)


def test_patience_grows_with_each_doubt():
    def wait(text="What time is it?", finished=0.9, sound=0.9, spoken_s=1.0, is_command=False):
        return patience_s(Transcript(text, "en", finished), sound, spoken_s, is_command)

    assert wait() == 0
    assert 0 < wait(sound=0.1) < wait(sound=0.1, finished=0.5) < wait(sound=0.1, finished=0.5, spoken_s=1.3)
    assert wait(text="What time is the.") > 0.5
    assert wait(sound=None) > 0
    assert wait("Undo that.", finished=0.3) > wait("Undo that.", finished=0.3, is_command=True) == 0
    assert wait(sound=0, finished=0, spoken_s=9) == LONGEST_WAIT_S


@given(st.lists(st.tuples(st.floats(0, 1), st.floats(0, 1)), max_size=200), st.floats(0, 1))
def test_any_sound_ends_in_a_pause_once_the_speech_has_gone(blocks, noise):
    segmenter = Segmenter()
    cues = [cue for block in [*blocks, (noise, 0)] if (cue := segmenter.step(*block))]
    assert segmenter.state is Cue.PAUSE
    assert cues[:1] in ([], [Cue.SPEECH])


@pytest.mark.parametrize(("room", "cues"), [(0.06, [Cue.LULL, Cue.PAUSE]), (0, [Cue.LULL])])
def test_a_sound_no_louder_than_the_room_is_a_pause_before_the_detector_knows(room, cues):
    segmenter = Segmenter()
    blocks = [(room, 0)] * 30 + [(1, 1)] * 30 + [(0.07, 1)] * 15
    assert [cue for block in blocks if (cue := segmenter.step(*block))] == [Cue.SPEECH, *cues]


def test_speech_that_the_detector_missed_is_not_taken_for_the_room():
    segmenter = Segmenter()
    for block in [(0.002, 0)] * 150 + [(0.5, 0)] * 100 + [(1, 1)]:
        segmenter.step(*block)
    assert segmenter.inaudible < 0.05


def test_the_hiss_that_follows_a_command_starts_no_turn():
    segmenter = Segmenter()
    for block in [(1, 1)] * 30 + [(0.07, 1)] * 15:
        segmenter.step(*block)
    segmenter.begin_afresh()
    assert segmenter.step(0.07, 1) is None


@pytest.mark.parametrize("name", ["timer-status", "cancel-all-timers"])
def test_sayso_s_own_words_win_a_near_tie(name):
    assert "timer" in recogniser().recognise(recording(f"speech-en/commands/{name}.flac")).text.lower()


def test_the_detector_hears_as_well_after_a_long_quiet():
    def voiced_blocks(clip, quiet_s):
        detector = VoiceDetector()
        sound = files.in_blocks([silence(quiet_s), clip], BLOCK)
        return sum(detector.chance(block) >= 0.5 for block in sound)

    for clip, _ in recordings("speech-en/librispeech")[:20]:
        assert voiced_blocks(clip, 6.4) >= voiced_blocks(clip, 0) - 25
