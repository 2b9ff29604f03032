"""What Sayso needs of a voice."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Protocol

from sayso.core.clock import Samples


@dataclass(frozen=True)
class Phrase:
    """Words to speak. If they are only part of a clause, its other words shape how they sound."""

    text: str
    before: str = ""
    after: str = ""
    language: str = ""
    """That of the reply that it is part of, if known."""


class Voice(Protocol):
    @property
    def joins_words(self) -> bool:
        """Whether it can speak part of a clause and carry on later, as if in one breath."""
        ...

    def speak(self, phrase: Phrase) -> Iterator[Samples]:
        """Sound at the speaker's rate, each piece as soon as it is ready. Called on a worker thread."""
        ...
