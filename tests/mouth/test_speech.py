import asyncio

import numpy as np
import pytest
import soxr

from sayso.audio.playback import Speaker
from sayso.core.clock import RATE, SPEAKER_RATE
from sayso.core.language import language
from sayso.engines.voices.protocol import Phrase
from sayso.mouth.speech import SHORT_CLAUSE, Speech
from tests.support import spoken
from tests.support.waiting import until


class Noting:
    joins_words = True

    def __init__(self):
        self.phrases = []

    def speak(self, phrase):
        self.phrases.append(phrase)
        yield from spoken.voice().speak(phrase)


async def sound_of(voice, first_token, rest):
    speaker = Speaker()
    speech = Speech(voice, language("en"), speaker)
    speaker.connected, speech.playback.paused = True, False
    running = asyncio.create_task(speech.run())
    if first_token:
        speech.add(first_token)
        await until(lambda: voice.phrases)
    speech.add(rest)
    speech.end()
    pieces = []
    while not running.done():
        await asyncio.sleep(0.01)
        pieces.append(speaker.next_block(speech.playback.written - speech.playback.played))
    return np.concatenate(pieces)


@pytest.mark.parametrize(
    "text", ["Put it back where it was.", "Let me check the calendar.", "Sorry to hear that.", "Your alarm is off."]
)
async def test_a_first_word_that_was_begun_alone_joins_on_cleanly(text):
    word = text.split()[0]
    sound = await sound_of(voice := Noting(), word, text.removeprefix(word))
    assert [phrase.text for phrase in voice.phrases][:2] == [word, word]
    assert spoken.recogniser().recognise(np.pad(soxr.resample(sound, SPEAKER_RATE, RATE), RATE // 5)).text == text


async def test_a_whole_answer_starts_with_its_first_word_unless_a_gap_would_follow():
    await sound_of(voice := Noting(), "", "It's half past nine.")
    assert voice.phrases == [Phrase("It's", "", "half", "en"), Phrase("half past nine.", "It's", "", "en")]
    long = "It's nine" + " and it is late" * (SHORT_CLAUSE // 15)
    await sound_of(voice := Noting(), "", f"Well then, {long}")
    assert voice.phrases[0].text == "Well"
    await sound_of(voice := Noting(), "", long)
    assert voice.phrases[0].text == long
