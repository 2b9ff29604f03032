"""One voice made of several: the user's choice wherever it can speak, and otherwise each language's own."""

import dataclasses
import threading
import time
from collections.abc import Callable, Iterator

from sayso.core.clock import Samples
from sayso.core.errors import SaysoError
from sayso.core.language import Language, language, language_of
from sayso.engines.speech_server import ServerFailed
from sayso.engines.voices.protocol import Phrase, Voice

# Fewer Latin words than this, in a reply in another script, are a name.
FOREIGN_WORDS = 4
RETRY_S = 60


@dataclasses.dataclass(frozen=True)
class Chosen:
    voice: Voice
    languages: tuple[str, ...] = ()
    """With none, it speaks them all."""

    def speaks(self, code: str) -> bool:
        return not self.languages or code in self.languages


class LocalVoices:
    """Each language's own voice, loaded when it is first needed."""

    joins_words = True

    def __init__(self, load: Callable[[str], Voice], lacking: Callable[[SaysoError], object]) -> None:
        """`lacking` is told once for each language that has no voice. Its phrases then make no sound."""
        self._load, self._lacking = load, lacking
        self._voices: dict[str, Voice | None] = {}
        self._loading = threading.Lock()

    def prepare(self, code: str) -> Voice | None:
        if code not in self._voices:
            with self._loading:
                try:
                    if code not in self._voices:
                        self._voices[code] = self._load(code)
                except SaysoError as error:
                    self._voices[code] = None
                    self._lacking(error)
        return self._voices[code]

    def speak(self, phrase: Phrase) -> Iterator[Samples]:
        if voice := self.prepare(phrase.language):
            yield from voice.speak(phrase)


class Polyglot:
    def __init__(self, local: LocalVoices, usual: str, notify: Callable[[str], object], chosen: Chosen | None) -> None:
        self._local, self._usual, self._notify, self._chosen = local, usual, notify, chosen
        self._failed_at: float | None = None

    @property
    def joins_words(self) -> bool:
        chosen = self._working()
        return not chosen or chosen.voice.joins_words

    def speak(self, phrase: Phrase) -> Iterator[Samples]:
        spoken = self._language(phrase)
        phrase = Phrase(spoken.as_read(phrase.text), spoken.as_read(phrase.before), phrase.after, spoken.code)
        if (chosen := self._working()) and chosen.speaks(phrase.language):
            try:
                yield from chosen.voice.speak(phrase)
                return
            except ServerFailed as error:
                told, self._failed_at = self._failed_at is not None, time.monotonic()
                if not told:
                    self._notify(f"{language(self._usual).say('voice_failed')}\n{error}")
        yield from self._local.speak(phrase)

    def _working(self) -> Chosen | None:
        """A server that has failed is left alone for a while, since each try may hold a reply up."""
        return self._chosen if self._failed_at is None or time.monotonic() > self._failed_at + RETRY_S else None

    def _language(self, phrase: Phrase) -> Language:
        """A model does not always answer in the language that it was asked in, so the words have the last say."""
        clause, expected = f"{phrase.before} {phrase.text} {phrase.after}", language(phrase.language or self._usual)
        written = language_of(clause, expected.code)
        is_name = written.is_latin and len(clause.split()) < FOREIGN_WORDS
        return expected if is_name else written
