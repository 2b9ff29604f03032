"""A voice that is neither fetched nor loaded until something has to be said."""

import functools
from collections.abc import Callable, Iterator

from sayso.core.clock import Samples
from sayso.engines.voices.protocol import Phrase, Voice


class Deferred:
    joins_words = False

    def __init__(self, load: Callable[[], Voice]) -> None:
        self._voice = functools.cache(load)

    def speak(self, phrase: Phrase) -> Iterator[Samples]:
        return self._voice().speak(phrase)
