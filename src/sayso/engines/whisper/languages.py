"""Which language an utterance is in.

Whisper can tell from a sentence, but a lone "yes" sounds like a word in dozens of languages. So what it hears is
weighed with what is to be expected: a language that Sayso knows well, and above all the one that was spoken last.
"""

from collections.abc import Mapping

import numpy as np

from sayso.core.clock import Samples
from sayso.core.language import codes

# All in nats.
KNOWN, LAST = 4.0, 1.5
IN_DOUBT = 4.0
MOST_TRIED = 3
# Only a clip of this length, and in no doubt, shows that the conversation has changed language.
TELLING_S = 2


class Languages:
    def __init__(self, tokens: Mapping[str, int], usual: str) -> None:
        self._codes, self._tokens = list(tokens), list(tokens.values())
        self._known, self._last = {usual, *codes()}, usual

    def likely(self, scores: Samples, seconds: float) -> list[tuple[str, float]]:
        """Those worth trying, with their log-odds, from Whisper's scores for its first token."""
        expected = [KNOWN * (code in self._known) + LAST * (code == self._last) for code in self._codes]
        odds = scores[self._tokens] + expected
        best = np.argsort(-odds)[:MOST_TRIED]
        likely = [(self._codes[index], float(odds[index])) for index in best if odds[index] > odds.max() - IN_DOUBT]
        if len(likely) == 1 and seconds >= TELLING_S:
            self._last = likely[0][0]
            self._known.add(self._last)
        return likely
