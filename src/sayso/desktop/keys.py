"""The global keys. Each system reports the set of those held down, which becomes events here."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum


class KeyEvent(StrEnum):
    DOWN = "down"  # The speak key went down.
    ADD = "add"  # The add-more key went down.
    UP = "up"  # Either of them was let go.
    CANCEL = "cancel"
    TAP = "tap"  # `sayso press`, which has no release: start a turn, or end the open one.


Held = frozenset[KeyEvent]


@dataclass(frozen=True)
class Binding:
    event: KeyEvent
    chord: str  # In the standard form that the settings give, such as `ctrl+alt+space`.

    @property
    def modifiers(self) -> list[str]:
        return self.chord.split("+")[:-1]

    @property
    def key(self) -> str:
        return self.chord.split("+")[-1]

    @property
    def keysym(self) -> str:
        return self.key.upper() if self.key[1:].isdigit() else self.key

    def taken(self) -> str:
        return f"Another program has the key {self.chord}. Choose other keys under [desktop], or use `sayso press`."


def key_events(on_key: Callable[[KeyEvent], None]) -> Callable[[Held], None]:
    before = Held()

    def report(held: Held) -> None:
        nonlocal before
        was_speaking, speaking = before - {KeyEvent.CANCEL}, held - {KeyEvent.CANCEL}
        pressed, before = held - before, held
        if speaking and not was_speaking:
            on_key(min(speaking))
        if KeyEvent.CANCEL in pressed:
            on_key(KeyEvent.CANCEL)
        if was_speaking and not speaking:
            on_key(KeyEvent.UP)

    return report
