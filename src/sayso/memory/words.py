"""Text as searchable words. The script picks the rules, so one index serves a user of several languages."""

import functools
import re
import threading
import unicodedata

from Stemmer import Stemmer

# Kana, Han and Thai.
UNSPACED = "\u3040-\u30ff\u3400-\u9fff\u0e00-\u0e7f"

_RUN = re.compile(f"([{UNSPACED}]+)|([^\\W_{UNSPACED}]+)")
_ENGLISH, _RUSSIAN = Stemmer("english", 0), Stemmer("russian", 0)
_stemming = threading.Lock()


def words(text: str) -> list[str]:
    """Text without spaces gives each character and each pair, since a word may be either."""
    found: list[str] = []
    for run, word in _RUN.findall(unicodedata.normalize("NFKC", text).casefold()):
        found += [word] if word else [*run, *(run[at : at + 2] for at in range(len(run) - 1))]
    return found


@functools.lru_cache(20_000)
def stem(word: str) -> str:
    with _stemming:
        return str((_RUSSIAN if "а" <= word[0] <= "ё" else _ENGLISH).stemWord(word))


def stems(text: str) -> set[str]:
    return set(map(stem, words(text)))
