"""The reasons why the microphone must stay closed.

Each source states all of its holds at once. Nothing is counted up or down, so a missed or repeated
event cannot leave the microphone stuck, and a source that dies takes its holds with it.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass


@dataclass(frozen=True, order=True)
class Hold:
    key: str  # `call:<id>`, `lock`, `mute` or `meeting`
    cause: str

    @property
    def kind(self) -> str:
        return self.key.partition(":")[0]

    def __str__(self) -> str:
        return f"a call ({self.cause})" if self.kind == "call" else self.cause


class Holds:
    """True while any hold is on."""

    def __init__(self, on_change: Callable[[tuple[Hold, ...]], None]) -> None:
        self.current: tuple[Hold, ...] = ()
        self._on_change = on_change
        self._by_source: dict[str, set[Hold]] = {}

    def replace(self, source: str, causes: Mapping[str, str]) -> None:
        """Make these keys, each with who caused it, the only holds of this source."""
        self._by_source[source] = {Hold(key, cause) for key, cause in causes.items()}
        current = tuple(sorted(set[Hold]().union(*self._by_source.values())))
        if current != self.current:
            self.current = current
            self._on_change(current)

    def has(self, kind: str) -> bool:
        return any(hold.kind == kind for hold in self.current)

    def __bool__(self) -> bool:
        return bool(self.current)
