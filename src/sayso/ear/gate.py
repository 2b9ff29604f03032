"""When the microphone is open, who gets its sound, and what the push-to-talk key does."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from sayso.config.voice import ListenMode
from sayso.core.clock import BLOCK, Samples, samples
from sayso.core.errors import SaysoError
from sayso.ear.ear import Ear
from sayso.ear.holds import Hold
from sayso.ear.one_turn import RETAKES, OneTurn
from sayso.ear.wake.attention import FIRST_WORD_S, Attention
from sayso.ear.wake.takes import HOW_TO_ENROL
from sayso.ear.wake.word import WakeWord


def not_listening(hold: Hold) -> str:
    return f"Not listening, because of {hold}."


class Gate:
    def __init__(
        self,
        ear: Ear,
        attention: Attention,
        mode: ListenMode,
        open_microphone: Callable[[bool], None],
        notify: Callable[[str], None],
    ) -> None:
        self.ear, self.attention, self.mode = ear, attention, mode
        self.holds: tuple[Hold, ...] = ()
        self.pressed = False
        self._open_microphone, self._notify = open_microphone, notify
        self._borrower: OneTurn | None = None
        self._losses = 0
        self._blocks_left: int | None = None
        self._update()
        self._explain_deafness()

    @property
    def is_open(self) -> bool:
        hands_free = self.mode == "vad" or (self.mode == "wake" and self.attention.sentry is not None)
        return not self.holds and (self.pressed or hands_free or self._borrower is not None)

    @property
    def busy(self) -> bool:
        """Whether somebody is speaking, or has just spoken and may be owed an answer."""
        sentry = self.attention.sentry
        return self.ear.busy or bool(sentry and sentry.busy)

    def hear(self, block: Samples, device_number: int) -> None:
        if not self.is_open:
            return
        self.ear.device_number = device_number
        if self._borrower:
            self._borrower.hear(block, device_number)
        elif self.pressed:
            self._hear_pressed(block)
        elif self.mode == "wake":
            self.attention.hear(block)
        else:
            self.ear.hear(block)
        if not (self.pressed or self.ear.recording):
            self._losses = 0

    def lose_microphone(self) -> None:
        if self._borrower:
            self._borrower.lose_microphone()
        elif self.pressed or self.ear.recording:
            self._losses += 1
            if self._losses > RETAKES:
                self.release()
        elif self.attention.awake and not self.ear.busy:
            self.cancel()  # It may be hours before it is back, and the follow-up window is counted in its samples.

    def switch(self, mode: ListenMode) -> None:
        self.mode = mode
        self.release()
        self.attention.sleep()
        self._explain_deafness()

    def learn(self, word: WakeWord) -> None:
        self.attention.learn(word)
        self._update()

    def hold(self, holds: tuple[Hold, ...]) -> None:
        was_open, self.holds = self.is_open, holds
        if was_open and holds:
            if self._borrower:
                self._borrower.fail(not_listening(holds[0]))
            # Someone who mutes wants those words gone. A call only cuts them short.
            self.cancel() if any(hold.kind == "mute" for hold in holds) else self.release()
        self._update()

    @contextmanager
    def lent_to(self, borrower: OneTurn) -> Iterator[None]:
        """Meanwhile the conversation hears nothing."""
        if self.holds or self.pressed or self._borrower:
            raise SaysoError(not_listening(self.holds[0]) if self.holds else "The microphone is in use for a turn.")
        self.cancel()
        self.ear.forget_sound()
        self._borrower = borrower
        self._update()
        try:
            yield
        finally:
            self._borrower = None
            self._update()

    def press(self, continues: bool = False, ends_on_silence: bool = False) -> bool:
        if self.holds or self._borrower:
            self._notify(not_listening(self.holds[0]) if self.holds else "Already listening, for `sayso listen`.")
            return False
        self.pressed, self.ear.continues, self._losses = True, continues, 0
        self._blocks_left = samples(FIRST_WORD_S) // BLOCK if ends_on_silence else None
        if self.mode == "wake" and self.attention.sentry:
            self.attention.wake()
        self._update()
        return True

    def release(self) -> None:
        self.ear.end_turn()
        self._finish()

    def cancel(self) -> None:
        self.ear.drop_turn()
        self.attention.sleep()
        self._finish()

    def _hear_pressed(self, block: Samples) -> None:
        was_recording = self.ear.recording
        self.ear.hear(block)
        if self.ear.recording or self._blocks_left is None:
            return
        self._blocks_left -= 1
        if was_recording:
            self._finish()
        elif not self._blocks_left:
            self.cancel()

    def _finish(self) -> None:
        self.pressed = self.ear.continues = False
        self._losses = 0
        self._update()

    def _update(self) -> None:
        self.ear.key_is_down = self.pressed and self._blocks_left is None
        self.ear.source = "ptt" if self.pressed else self.mode
        self._open_microphone(self.is_open)
        if not self.is_open:
            self.ear.forget_sound()
            self.attention.sleep()

    def _explain_deafness(self) -> None:
        if self.mode == "wake" and not self.attention.sentry:
            self._notify(HOW_TO_ENROL)
