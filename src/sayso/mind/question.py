"""When words count as permission.

A spoken yes counts only if it began after the question was played to its end, soon after, and with nothing said in
between by either side. So neither an echo nor a "yes" to something else can approve. A no counts at any time.
"""

import time
from collections.abc import Callable
from typing import Literal

from sayso.core.language import Language, language_of
from sayso.mind.turn import Turn

WINDOW_S = 12  # for a spoken yes to begin
OPEN_S = 30  # until then, a late yes gets the question again

# "again": a yes that does not count, so the question should be put once more. "other": the user has moved on.
Verdict = Literal["yes", "no", "again", "other"]


class Question:
    """Whoever asks it calls `put`, passes on every `replied`, and has each confirmed turn judged."""

    def __init__(self, text: str, spoken: Language, final: bool, clock: Callable[[], float] = time.monotonic) -> None:
        """What is `final` cannot be undone, and takes the word "confirm"."""
        self.text = text
        self._spoken, self._approval, self._clock = spoken, "confirm" if final else "yes", clock
        self._carrier: Turn | None = None
        self._shown_at: float | None = None
        self._heard_at: float | None = None
        self._passed_over = False

    @property
    def shown(self) -> bool:
        return self._shown_at is not None

    @property
    def expired(self) -> bool:
        return self._shown_at is not None and self._clock() > self._shown_at + OPEN_S

    def put(self, carrier: Turn) -> None:
        """The question ends the reply to this turn."""
        self._carrier, self._shown_at, self._heard_at, self._passed_over = carrier, None, None, False

    def drop(self) -> None:
        """It was answered somewhere else, so what is left of it goes unsaid."""
        if self._carrier:
            self._carrier.moot.set()

    def replied(self, turn: Turn, whole: bool) -> None:
        if turn is self._carrier:
            self._shown_at = self._clock()
            self._heard_at = self._shown_at if whole else None
        else:
            self._heard_at = None
            self._passed_over |= self.shown and bool(turn.text)

    def takes(self, text: str) -> bool:
        """Whether the words are an answer, even over a reply. An "okay" during the question lets it play on."""
        return self._means("no", text) or (self._heard_at is not None and self._means("yes", text))

    def may_take(self, guess: str) -> bool:
        """Whether it takes the confirmed turn, with its time and its punctuation, to tell."""
        return self._means("no", guess) or self._means("yes", " ".join(self._spoken.words(guess)))

    def judge(self, turn: Turn) -> Verdict:
        if self._means("no", turn.text):
            return "no"
        if not self.shown or self._passed_over or not self.may_take(turn.text) or self._echoes(turn):
            return "other"
        return "yes" if self._in_time(turn) and self._means(self._approval, turn.text) else "again"

    def _in_time(self, turn: Turn) -> bool:
        if turn.spoken_at is None:
            return not self.expired
        return self._heard_at is not None and self._heard_at <= turn.spoken_at <= self._heard_at + WINDOW_S

    def _echoes(self, turn: Turn) -> bool:
        """A wireless speaker may still be playing the last words when the question seems to be over."""
        words = self._spoken.words(turn.text)
        return turn.spoken_at is not None and self._spoken.words(self.text)[-len(words) :] == words

    def _means(self, meaning: str, text: str) -> bool:
        return language_of(text, self._spoken.code).means(meaning, text)
