"""Long-term memory, as the rest of Sayso uses it."""

import functools
import time
from collections.abc import Collection, Sequence
from contextlib import AbstractContextManager, suppress
from datetime import date
from pathlib import Path

from sayso.config.memory import MemorySettings
from sayso.config.settings import Settings
from sayso.core import folders
from sayso.core.errors import SaysoError
from sayso.engines.embedder import Embedder, embedder
from sayso.memory import indexer, recall, reminder
from sayso.memory.archive import Archive, Stored
from sayso.memory.echoes import with_echoes
from sayso.memory.history import History
from sayso.memory.meanings import Meanings
from sayso.memory.outbox import Outbox
from sayso.memory.question import understand
from sayso.memory.turn import ASSISTANT, USER, Turn
from sayso.memory.words import stems

# After a question, the cores belong to its reply for this long.
REPLY_S = 3.0
# Candidates from each source. The prompt takes only the closest few, and has the user waiting.
SEEDS, PROMPT_SEEDS = 35, 12


class Memory:
    """Safe to use from several threads, and alongside other processes."""

    def __init__(self, settings: MemorySettings, language: str, embedder: Embedder) -> None:
        self.private = settings.private
        self.archive = Archive()
        self.outbox = Outbox()
        self.meanings = Meanings(self.archive, embedder)
        self._window_tokens = settings.window_tokens
        self._language = language
        self._busy_until = 0.0

    def history(self) -> History:
        return History(self._window_tokens, self.archive.forgettings)

    def warm_up(self) -> None:
        """Loads the model, the calendar and the index, so that the first question does not."""
        self._hits("memory", 1, 1)

    def indexing(self) -> AbstractContextManager[None]:
        """While this is open, new turns are embedded in the background, and those that had to wait are stored."""
        return indexer.in_background(self.outbox, self.meanings, lambda: time.monotonic() < self._busy_until)

    def keep_exchange(self, said: str, reply: str) -> str:
        """Never fails. If the turns have to wait for the database, it returns a notice for the user, once."""
        return self._keep((USER, said), (ASSISTANT, reply))

    def keep_line(self, speaker: str, text: str, meeting: str) -> str:
        """Like `keep_exchange`."""
        return self._keep((speaker, text), meeting=meeting)

    def add(self, turns: Sequence[Turn]) -> int:
        """On disk when it returns. Counts those that were new."""
        if self.private:
            raise SaysoError("Private mode is on, so nothing is stored.")
        return self.archive.add(turns)

    def search(self, query: str, top: int) -> list[recall.Hit]:
        return self._hits(query, top, max(top, SEEDS))

    def for_prompt(self, said: str, in_window: Collection[str] = (), own_words: bool = False) -> str:
        """A few dated memories that bear on what was said, marked as data; or nothing.

        With `own_words`, only what the user told Sayso, which cannot be a page's or another person's orders.
        """
        self._busy_until = time.monotonic() + REPLY_S
        hits = self._hits(said, 2 * PROMPT_SEEDS, PROMPT_SEEDS) if self.archive.size() else []
        if own_words:
            hits = [hit for hit in hits if hit.stored.turn.speaker == USER and not hit.stored.turn.meeting]
        return reminder.reminder(reminder.choose(said, hits, in_window))

    def latest(self) -> list[Stored]:
        """What "forget that" means: the last thing that the user told Sayso."""
        last = self.archive.where("speaker = ? AND meeting = '' ORDER BY id DESC LIMIT 1", USER)
        return with_echoes(last, self.archive)

    def named(self, name: str) -> list[Stored]:
        return with_echoes(self.archive.where("name = ?", name), self.archive)

    def containing(self, text: str) -> list[Stored]:
        """Every turn that has all these words, in any inflection."""
        wanted = stems(text)
        known = self.archive.words(wanted)
        rows = self.archive.with_all(word.row for word in known.values()) if known and len(known) == len(wanted) else []
        return with_echoes(self.archive.among(rows), self.archive)

    def about(self, topic: str) -> list[Stored]:
        """Also the turns that are about it in other words: "my boss" finds "the boss shouted"."""
        close = [hit.stored for hit in self.search(topic, 10) if reminder.is_relevant(hit)]
        found = self.containing(topic) + with_echoes(close, self.archive)
        return list({stored.row: stored for stored in found}.values())

    def _hits(self, query: str, top: int, seeds: int) -> list[recall.Hit]:
        question = understand(query, self._language, date.today(), self.archive, self.meanings)
        return recall.search(question, top, seeds, self.archive, self.meanings)

    def _keep(self, *lines: tuple[str, str], meeting: str = "") -> str:
        if self.private:
            return ""
        # Half of a surrogate pair, which a model may write, cannot be stored.
        storable = [(speaker, text.encode(errors="replace").decode()) for speaker, text in lines if text.strip()]
        return self.outbox.send(Turn(speaker, text, meeting=meeting) for speaker, text in storable)


def open_memory(settings: Settings) -> Memory:
    """One for the process, so that tools and the conversation share its index and its private mode."""
    return _memory(folders.home(), settings.memory, settings.language)


@functools.lru_cache(1)
def _memory(_home: Path, settings: MemorySettings, language: str) -> Memory:
    memory = Memory(settings, language, embedder(settings.model))
    with suppress(SaysoError):  # they go on waiting
        memory.outbox.flush()
    return memory
