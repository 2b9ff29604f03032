"""Asleep, only the wake word's sentry gets the sound, so nothing is recognised, stored or sent.

The word, or the key, wakes the ear. It stays awake through the reply, so that the user can interrupt, and for a
follow-up window after it. What Sayso says unasked does not wake it.
"""

from collections.abc import Callable
from typing import Protocol

from sayso.audio.playback import Speaker
from sayso.core.clock import BLOCK, Samples, loudness, samples
from sayso.core.events import Awake, Events
from sayso.ear.ear import Ear
from sayso.ear.wake.spotter import LOOK_EVERY, REFRACTORY, Sentry
from sayso.ear.wake.word import WakeWord

# After the wake word or a tap, how long the microphone waits for speech.
FIRST_WORD_S = 8
# The chime waits this long after the word, since it would only drown a command in the same breath.
BREATH = samples(0.25)
# Sound for longer than this is more than the word's own tail, so the user needs no cue.
COMMAND = samples(0.7)


class Partner(Protocol):
    """The conversation, as far as waking concerns it."""

    @property
    def replying(self) -> bool: ...

    def give_way(self) -> None: ...


class Attention:
    def __init__(
        self,
        ear: Ear,
        speaker: Speaker,
        partner: Partner,
        events: Events,
        cue: Callable[[bool], None],
        follow_up_s: float,
    ) -> None:
        """`cue` tells the user that the ear is listening, or that it no longer is."""
        self.sentry: Sentry | None = None
        self._ear, self._speaker, self._partner, self._events, self._cue = ear, speaker, partner, events, cue
        self._follow_up = samples(follow_up_s)
        self._left: int | None = None
        """How many samples of waiting remain. None while asleep."""
        self._turn = 0
        self._until_cue: int | None = None

    @property
    def awake(self) -> bool:
        return self._left is not None

    def learn(self, word: WakeWord) -> None:
        self.sentry = Sentry(word, self._speaker, self._hear_word)

    def hear(self, block: Samples) -> None:
        if self.sentry:
            # Out of habit, people also begin a follow-up or an interruption with the word.
            may_begin_turn = self._turn <= self.sentry.word.length + 2 * LOOK_EVERY
            self.sentry.hear(block) if may_begin_turn else self.sentry.skip(BLOCK)
        if self.awake:
            self._attend(block)
        else:
            self._ear.level = loudness(block)

    def wake(self, wait_s: float = 0) -> None:
        if not self.awake:
            self._events.publish(Awake(True))
        self._left = samples(wait_s)

    def sleep(self) -> None:
        if self.sentry:
            self.sentry.skip(REFRACTORY)
        if self.awake:
            self._left, self._turn, self._until_cue = None, 0, None
            self._ear.forget_sound()
            self._events.publish(Awake(False))

    def _attend(self, block: Samples) -> None:
        self._ear.hear(block)
        self._turn = self._turn + BLOCK if self._ear.recording else 0
        if self._until_cue is not None:
            self._until_cue -= BLOCK
            if self._turn > COMMAND:
                self._until_cue = None
            elif self._until_cue <= 0 and not self._ear.busy:
                self._until_cue = None
                self._cue(True)
        if self._partner.replying:
            self._left, self._until_cue = self._follow_up, None
        elif self._left and not self._ear.busy:
            self._left = max(0, self._left - BLOCK)
        elif not self._ear.busy:
            self._ear.drop_turn()
            self.sleep()
            self._cue(False)

    def _hear_word(self, since: list[Samples]) -> None:
        if self.awake:
            if not self._ear.recording:  # It has been taken as a turn already.
                return
            self._ear.drop_turn()
        self._ear.forget_sound()
        self.wake(FIRST_WORD_S)
        self._turn, self._until_cue = 0, BREATH
        self._partner.give_way()
        for block in since:
            self._attend(block)
