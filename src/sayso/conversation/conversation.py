"""Tells the floor what was heard, and carries out what it decides."""

import asyncio
import time
from collections import deque
from collections.abc import AsyncIterator
from functools import partial

from sayso.audio.playback import Speaker
from sayso.conversation import floor, overlap
from sayso.conversation.reply import Reply
from sayso.core import events as told
from sayso.core.language import in_users_script, language
from sayso.ear.heard import Guess, Heard, NothingHeard, Readiness, SpeechStarted, Unrecognised, Utterance
from sayso.engines.voices.protocol import Voice
from sayso.mind.turn import Announcement, Mind, Turn
from sayso.mouth.speech import Speech

COSTLY_GUESSES = 2
MOST_UNSPOKEN = 5


class Conversation:
    def __init__(self, mind: Mind, voice: Voice, speaker: Speaker, language: str, events: told.Events) -> None:
        self.state: floor.State = floor.Idle()
        self.speaks = True
        self._mind, self._voice, self._speaker, self._events = mind, voice, speaker, events
        self._usual = self._language = language
        self._reply: Reply | None = None
        self._guess: Reply | None = None
        self._result: Reply | None = None
        """Made ready behind the reply that promised it."""
        self._guesses = 0
        self._utterance: Utterance | None = None
        self._last_asked = ""
        self._free = asyncio.Event()
        self._free.set()
        self._keeping_quiet = False
        self._unspoken: deque[str] = deque(maxlen=MOST_UNSPOKEN)
        self._announcing = False
        self._recognition_failing = False

    @property
    def settled(self) -> bool:
        """Nothing is being said, and nothing more is to come."""
        waiting = self._announcing or self._mind.working or not self._mind.announcements.empty()
        return self._free.is_set() and not waiting

    @property
    def heard(self) -> str:
        """As much of the reply as has been played."""
        return self._reply.heard if self._reply else ""

    @property
    def replying(self) -> bool:
        return isinstance(self.state, floor.Replying)

    def readiness(self) -> Readiness:
        if not (guess := self._guess):
            return Readiness.WAITING
        if guess.turn.routing:
            return Readiness.ROUTING
        if guess.turn.is_command:
            return Readiness.COMMAND
        if isinstance(self.state, floor.Listening) and self.state.earlier:
            return Readiness.DOUBTED
        if guess.ready:  # Not sooner, or showing and storing the turn would hold up the first sound.
            return Readiness.READY
        return Readiness.WAITING if guess.turn.confirmed.awaited else Readiness.THINKING

    def hear(self, heard: Heard) -> None:
        if isinstance(heard, Utterance):
            self._recognition_failing = False
        match heard:
            case SpeechStarted(at):
                self._mind.expect_turn()
                self._speaker.rouse()
                self._step(floor.Sound(self._reply is not None and overlap.is_too_soon(self._reply, at)))
            case Guess(text, code, firm) if self._worth_preparing(text, code, firm):
                self._language = code
                self._step(floor.Words(text))
            case Utterance(event) if self._is_turn(event.transcript, event.language, event.source == "ptt"):
                self._events.publish(event)
                self._utterance, self._language = heard, event.language
                self._take_turn(event.transcript, self._last_asked if heard.continues else "")
            case Utterance() | NothingHeard():
                self._step(floor.NoTurn())
            case Unrecognised(reason):
                self._events.notify(reason)
                self._step(floor.NoTurn())
                if not self._recognition_failing:  # or the echo of these words would fail too, and so on without end
                    self.mention("not_recognised")
                self._recognition_failing = True

    def type(self, text: str) -> None:
        self._utterance = None
        self._mind.expect_turn()
        self._take_turn(text)
        self._events.publish(told.Typed(text))  # after the end of the reply that it has cut

    def give_way(self) -> None:
        """The user is about to speak."""
        self.hear(SpeechStarted(time.monotonic()))

    def stop(self) -> None:
        if self._reply and self._reply.text:
            self._reply.turn.stopped = True
        if self._result:
            self._result.silence()
        self._step(floor.Hush())

    def mention(self, message: str) -> None:
        """Speaks of trouble that has been shown, for a user who is not looking."""
        if self.speaks and self._speaker.connected and not self._keeping_quiet:
            self._unspoken.append(language(self._language).say(message))
            self._catch_up()

    def drop_remark(self) -> None:
        if self._reply and self._reply.turn.remark:
            self.stop()

    def speak(self, aloud: bool) -> None:
        self.speaks = aloud
        if not aloud:
            self._silence()

    def keep_quiet(self, quiet: bool) -> None:
        """For a call or a meeting: replies are shown now, and spoken when it is over."""
        self._keeping_quiet = quiet
        if quiet:
            for reply in self._replies():
                reply.put_off = True
            self._silence()
        else:
            self._catch_up()

    async def announce(self) -> None:
        """Says what the mind has to say unasked, each at the next free moment."""
        while True:
            announcement = await self._mind.announcements.get()
            self._announcing, self._result = True, self._make_ready(announcement)
            try:
                while not self._free.is_set():
                    await self._free.wait()
            except asyncio.CancelledError:
                if self._result:
                    self._result.cancel()
                raise
            self._announcing, ready, self._result = False, self._result, None
            if not (turn := announcement.turn).moot.is_set():
                self._say_unasked(ready or self._start(turn, announcement.pieces or _whole(announcement.text)))

    def _make_ready(self, result: Announcement) -> Reply | None:
        """So that it follows "on it" with no gap, or takes its place if that has yet to sound."""
        if not (self.replying and (before := self._reply) and before.turn is result.follows):
            return None
        if not (before.sounding or before.turn.result):
            before.silence()
        return self._start(result.turn, _whole(result.text))

    def _take_turn(self, text: str, adds_to: str = "") -> None:
        stops = language(self._language).means("stop", text) and not self._mind.takes_as_answer(text)
        if stops and self._reply:
            self.stop()
        else:
            self._step(floor.Said(text, adds_to))

    def _is_turn(self, text: str, code: str, deliberate: bool = False) -> bool:
        if deliberate or not self._reply or self._mind.takes_as_answer(text):
            return True
        return overlap.interrupts(self._reply, text, language(code))

    def _worth_preparing(self, text: str, code: str, firm: bool) -> bool:
        if self._mind.costly_guesses and (not firm or self._guesses >= COSTLY_GUESSES):
            return False
        if self._reply and overlap.is_too_little(text, language(code)):
            return False
        return self._is_turn(text, code)

    def _step(self, heard: floor.Input) -> None:
        before = self.state
        if isinstance(before, floor.Overlapping) and self._reply and self._reply.turn.acted:
            before = floor.Overlapping(before.asked, too_soon=False)  # it acted while the user was speaking
        self.state, effects = floor.step(before, heard)
        for effect in effects:
            self._carry_out(effect)
        if not isinstance(self.state, floor.Listening):
            self._drop_guess()
            self._guesses = 0
        if self.state != before:
            self._events.publish(told.State(self.shown_state()))
        if isinstance(self.state, floor.Idle):
            self._free.set()
            self._catch_up()
        else:
            self._free.clear()

    def shown_state(self) -> told.StateName:
        match self.state:
            case floor.Idle():
                return "idle"
            case floor.Replying():
                return "speaking" if self._reply and self._reply.sounding else "thinking"
        return "listening"

    def _carry_out(self, effect: floor.Effect) -> None:
        match effect, self._reply:
            case floor.Prepare(text), _:
                self._prepare(text)
            case floor.Answer(text), _:
                self._reply, self._guess, self._last_asked = self._prepare(text), None, text
                self._reply.turn.text = text
                self._reply.turn.spoken_at = self._utterance.started if self._utterance else None
                self._reply.turn.audio_path = self._utterance.event.audio_path if self._utterance else None
                self._reply.release(self._utterance.ended if self._utterance else time.monotonic())
            case floor.Pause() | floor.Resume(), Reply() as reply:
                reply.pause(isinstance(effect, floor.Pause))
            case floor.Cut() | floor.Withdraw(), Reply() as reply:
                reply.cancel()
                self._reply = None
                if isinstance(effect, floor.Cut):
                    self._mind.replied(reply.turn, reply.heard, whole=False)

    def _prepare(self, text: str) -> Reply:
        # Case and punctuation differ between two transcripts of the same speech.
        words = language(self._language).words
        if not self._guess or words(self._guess.turn.text) != words(text):
            self._drop_guess()
            turn = Turn(text, self._language)
            self._guess = self._start(turn, self._mind.answer(turn))
            self._guesses += 1
        return self._guess

    def _drop_guess(self) -> None:
        if self._guess:
            self._guess.cancel()
            self._guess = None

    def _start(self, turn: Turn, pieces: AsyncIterator[str], shown: bool = True) -> Reply:
        aloud, respell = self.speaks and not self._keeping_quiet, partial(in_users_script, tag=self._usual)
        speech = Speech(self._voice, language(turn.language), self._speaker) if aloud else None
        reply = Reply(turn, pieces, speech, self._events, self._reply_over, respell, shown)
        reply.put_off = self._keeping_quiet
        return reply

    def _say_unasked(self, reply: Reply) -> None:
        self._reply = reply
        reply.release(None)
        self._step(floor.News())

    def _reply_over(self, reply: Reply) -> None:
        if reply is not self._reply:  # it was cut, and failed while it was being cancelled
            return
        if reply.turn.moot.is_set():
            self._carry_out(floor.Cut())
        else:
            self._reply = None
            if reply.put_off and self.speaks:
                self._unspoken.append(reply.text)
            self._mind.replied(reply.turn, reply.text, whole=True)
        self._step(floor.ReplyOver())

    def _silence(self) -> None:
        for reply in self._replies():
            reply.silence()

    def _replies(self) -> list[Reply]:
        return [reply for reply in (self._reply, self._guess, self._result) if reply]

    def _catch_up(self) -> None:
        if self._unspoken and not self._keeping_quiet and self._free.is_set():
            text = "\n".join(self._unspoken)
            self._unspoken.clear()
            self._say_unasked(self._start(Turn("", self._language, repeated=True), _whole(text), shown=False))


async def _whole(text: str) -> AsyncIterator[str]:
    yield text
