"""The conversation with a scripted mind and voice, and a speaker that plays only when the test says so."""

import asyncio
import time
from unittest import mock

import numpy as np
import pytest

from sayso.audio.playback import Speaker
from sayso.conversation import overlap
from sayso.conversation.conversation import Conversation
from sayso.core import events as told
from sayso.core.clock import SPEAKER_RATE
from sayso.core.errors import SaysoError
from sayso.core.tasks import beside
from sayso.ear.heard import Guess, NothingHeard, Readiness, SpeechStarted, Unrecognised, Utterance
from sayso.mind.turn import Announcement, Turn
from tests.support.waiting import a_while, until

ANSWER = "Alpha bravo tango delta hotel india."
LETTER = SPEAKER_RATE // 20


class Hum:
    joins_words = False

    def __init__(self):
        self.said = []

    def speak(self, phrase, *_):
        self.said.append(phrase.text)
        yield np.full(len(phrase.text) * LETTER, 0.5, np.float32)


class Scripted:
    costly_guesses = working = False

    def __init__(self):
        self.announcements = asyncio.Queue()
        self.asked, self.history = [], []

    def expect_turn(self):
        pass

    async def answer(self, turn):
        self.asked.append(turn.text)
        yield ANSWER

    def replied(self, turn, heard, whole):
        self.history.append((turn.text, heard))

    def takes_as_answer(self, text):
        return False


class Room:
    def __init__(self, events, queue):
        self.mind, self.voice, self.speaker, self.queue = Scripted(), Hum(), Speaker(), queue
        self.speaker.connected = True
        self.talk = Conversation(self.mind, self.voice, self.speaker, "en", events)

    async def say(self, text, source="vad"):
        self.talk.hear(SpeechStarted(now := time.monotonic()))
        self.talk.hear(Utterance(told.UtteranceReady(text, "en", source, "", "", -1), now, now))
        await a_while(0.1)

    async def play(self, letters):
        """How many letters' worth of sound came out."""
        await a_while(0.1)
        block = self.speaker.next_block(letters * LETTER)
        await a_while(0.1)
        return round(np.count_nonzero(block) / LETTER)

    def told(self, kind):
        return [event for event in self.queue._queue if isinstance(event, kind)]


@pytest.fixture
async def room(monkeypatch):
    monkeypatch.setattr(overlap, "TOO_SOON_S", 0)
    events = told.Events()
    with events.watch() as queue:
        room = Room(events, queue)
        yield room
        room.talk.stop()


async def test_a_guess_makes_no_sound_and_is_used_if_it_was_right(room):
    room.talk.hear(SpeechStarted(0))
    room.talk.hear(Guess("how are you", "en", firm=False))
    assert await room.play(10) == 0
    assert room.told(told.Reply | told.ReplyText) == []
    await room.say("How are you?")
    assert await room.play(99) == len(ANSWER)
    assert room.mind.asked == ["how are you"]
    assert room.mind.history == [("How are you?", ANSWER)]


async def test_a_wrong_guess_is_never_heard(room):
    room.talk.hear(SpeechStarted(0))
    room.talk.hear(Guess("Set it to 1.5", "en", firm=True))
    await room.play(1)
    await room.say("Set it to 15")
    assert await room.play(200) == len(ANSWER)
    assert room.mind.asked == ["Set it to 1.5", "Set it to 15"]


async def test_guesses_that_cost_money_are_few(room):
    room.mind.costly_guesses = True
    room.talk.hear(SpeechStarted(0))
    for number in range(6):
        room.talk.hear(Guess(f"guess {number}", "en", firm=number > 0))
        await a_while(0.01)
    assert room.mind.asked == ["guess 1", "guess 2"]


async def test_history_holds_only_the_words_that_were_heard(room):
    await room.say("Hello")
    await room.play(len("Alpha bravo tan"))
    await room.say("Wait a moment")
    assert room.mind.history == [("Hello", "Alpha bravo")]


@pytest.mark.parametrize("said", ["Mm-hmm.", "Yeah.", "bravo", None], ids=["mm-hm", "yeah", "echo", "cough"])
async def test_the_reply_goes_on_from_where_it_was(room, said):
    await room.say("Hello")
    before = await room.play(12)
    room.talk.hear(SpeechStarted(time.monotonic()))
    assert await room.play(10) == 0
    await room.say(said) if said else room.talk.hear(NothingHeard())
    assert before + await room.play(99) == len(ANSWER)
    assert room.mind.history == [("Hello", ANSWER)]


async def test_stop_ends_the_reply_and_gets_no_answer(room):
    await room.say("Hello")
    await room.play(6)
    await room.say("Stop!")
    assert await room.play(99) == 0
    assert room.mind.asked == ["Hello"]


async def test_a_lone_yes_is_a_turn(room):
    await room.say("Yes.")
    assert room.mind.asked == ["Yes."]


async def test_both_halves_of_a_turn_are_answered_together(room):
    await room.say("I would like")
    await room.say("a cup of tea")
    await room.play(99)
    assert room.mind.history == [("I would like a cup of tea", ANSWER)]


async def test_someone_who_was_cut_in_on_is_given_longer(room):
    await room.say("I went home.")
    room.talk.give_way()
    room.talk.hear(Guess("Then I slept.", "en", firm=True))
    assert room.talk.readiness() is Readiness.DOUBTED


async def test_a_guess_makes_only_its_first_sound_and_is_then_ready(room):
    async def answer(_):
        yield "The first sentence is this. Here is another one. "

    room.mind.answer = answer
    room.talk.give_way()
    room.talk.hear(Guess("Tell me.", "en", firm=True))
    assert room.talk.readiness() is Readiness.THINKING
    await until(lambda: room.talk.readiness() is Readiness.READY)
    await a_while(0.1)
    assert room.voice.said == ["The first sentence is this."]
    await room.say("Tell me.")
    await until(lambda: len(room.voice.said) == 2)


async def test_two_quick_requests_never_interleave(room):
    room.talk.type("one")
    await room.play(6)
    room.talk.type("two")
    await a_while(0.1)
    assert room.speaker.next_block(99 * LETTER)[LETTER:].max() == 0.5


async def test_an_announcement_waits_for_a_free_moment(room):
    async with beside(room.talk.announce()):
        await room.say("Hello")
        room.mind.announcements.put_nowait(Announcement("Time is up.", Turn("", "en")))
        assert await room.play(99) == len(ANSWER)
        assert await room.play(99) == len("Time is up.")


async def test_in_a_call_replies_are_shown_and_spoken_afterwards(room):
    room.talk.keep_quiet(True)
    room.talk.type("Hello")
    assert await room.play(99) == 0
    assert [reply.text for reply in room.told(told.Reply)] == [ANSWER]
    room.talk.keep_quiet(False)
    assert await room.play(99) == len(ANSWER)
    assert len(room.told(told.Reply)) == 1
    assert room.told(told.State)[-2:] == [told.State("speaking"), told.State("idle")]


async def test_a_recogniser_that_fails_is_named_and_spoken_of(room):
    room.talk.give_way()
    room.talk.hear(Unrecognised("The server is down."))
    assert await room.play(99) > 0
    assert room.told(told.Notice | told.Reply) == [told.Notice("The server is down.")]
    assert "recognition failed" in " ".join(room.voice.said)


async def test_a_call_in_mid_reply_silences_it_until_afterwards(room):
    await room.say("Hello")
    await room.play(6)
    room.talk.keep_quiet(True)
    assert await room.play(99) == 0
    room.talk.keep_quiet(False)
    assert await room.play(99) == len(ANSWER)


async def test_spoken_replies_can_be_turned_off(room):
    room.talk.speak(False)
    await room.say("Hello")
    assert (room.voice.said, room.mind.history) == ([], [("Hello", ANSWER)])


async def test_a_failing_voice_is_named_and_the_text_still_comes(room):
    def fail(*_):
        raise SaysoError("The voice broke.")

    room.voice.speak = fail
    await room.say("Hello")
    assert room.told(told.Notice) == [told.Notice("The voice broke.")]
    assert room.talk.settled
    assert room.mind.history == [("Hello", ANSWER)]


def test_a_watcher_that_never_reads_costs_bounded_memory():
    events = told.Events()
    with events.watch() as queue:
        for number in range(3 * told.BACKLOG):
            events.notify(str(number))
        assert queue.qsize() == told.BACKLOG


@pytest.mark.parametrize("letters", [0, 99], ids=["before the reply", "after it"])
async def test_adding_to_a_turn_repeats_it_only_once(room, letters):
    await room.say("Book a table", "ptt")
    await room.play(letters)
    room.talk.give_way()
    room.talk.hear(Utterance(told.UtteranceReady("for two", "en", "ptt", "", "", -1), 0, 0, continues=True))
    await room.play(99)
    assert room.mind.asked == ["Book a table", "Book a table for two"]


async def test_a_reply_that_outlasts_the_call_is_still_spoken(room):
    room.talk.keep_quiet(True)
    room.talk.type("Hello")
    room.talk.keep_quiet(False)
    assert await room.play(99) == len(ANSWER)


async def test_a_reply_that_fails_as_it_is_cut_leaves_the_next_alone(room):
    async def fails_when_cancelled(turn):
        try:
            yield await asyncio.Future()
        finally:
            raise ConnectionError

    with mock.patch.object(room.mind, "answer", fails_when_cancelled):
        await room.say("one")
    room.talk.type("two")
    await room.play(99)
    assert room.mind.history == [("one", ""), ("two", ANSWER)]


async def test_failing_recognition_is_spoken_of_once_until_it_works_again(room):
    async def fail():
        room.talk.hear(Unrecognised("The server is down."))
        return await room.play(200)

    assert await fail()
    assert not await fail()
    await room.say("Hello")
    await room.play(200)
    assert await fail()
    assert len(room.told(told.Notice)) == 3
