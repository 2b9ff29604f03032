"""When the microphone is open, and what the push-to-talk key does."""

from collections.abc import Callable

from sayso.config.voice import ListenMode
from sayso.core.clock import BLOCK, Samples, samples
from sayso.ear.ear import Ear
from sayso.ear.holds import Hold

RETAKES = 2
# After a tap, how long the microphone waits for speech.
FIRST_WORD_S = 8


class Gate:
    def __init__(
        self, ear: Ear, mode: ListenMode, open_microphone: Callable[[bool], None], notify: Callable[[str], None]
    ) -> None:
        self.ear, self.mode = ear, mode
        self.holds: tuple[Hold, ...] = ()
        self.pressed = False
        self._open_microphone, self._notify = open_microphone, notify
        self._losses = 0
        self._blocks_left: int | None = None
        self._update()

    @property
    def is_open(self) -> bool:
        return not self.holds and (self.pressed or self.mode != "ptt")

    def hear(self, block: Samples, device_number: int) -> None:
        was_recording = self.ear.recording
        self.ear.device_number = device_number
        self.ear.hear(block)
        if self.ear.recording:
            return
        if self.pressed and self._blocks_left is not None:
            self._blocks_left -= 1
            if not self._blocks_left:
                self.cancel()
        if was_recording and not self.ear.key_is_down:
            self._finish()

    def lose_microphone(self) -> None:
        self._losses = self._losses + 1 if self.pressed or self.ear.recording else 0
        if self._losses > RETAKES:
            self.release()

    def switch(self, mode: ListenMode) -> None:
        self.mode = mode
        self.release()

    def hold(self, holds: tuple[Hold, ...]) -> None:
        was_open, self.holds = self.is_open, holds
        if was_open and holds:
            # Someone who mutes wants those words gone. A call only cuts them short.
            self.cancel() if any(hold.kind == "mute" for hold in holds) else self.release()
        self._update()

    def press(self, continues: bool = False, ends_on_silence: bool = False) -> bool:
        if self.holds:
            self._notify(f"Not listening, because of {self.holds[0]}.")
            return False
        self.pressed, self.ear.continues, self._losses = True, continues, 0
        self._blocks_left = samples(FIRST_WORD_S) // BLOCK if ends_on_silence else None
        self._update()
        return True

    def release(self) -> None:
        self.ear.end_turn()
        self._finish()

    def cancel(self) -> None:
        self.ear.drop_turn()
        self._finish()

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
