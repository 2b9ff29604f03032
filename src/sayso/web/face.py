"""How an avatar should look: its mouth from the sound, and its mood and caption from the words."""

import functools
import math
import re

from sayso.core.language import language_of

# Loudness in decibels below full scale, from a closed mouth to a wide one.
CLOSED_DB, WIDE_DB = -42, -12
# A reply's opening sets its mood.
OPENING = 200
CAPTION_BYTES = 140  # so that a caption in wide Chinese characters also fits
_SENTENCE_END = re.compile(r"[.!?…]\s+(?=\S)|[。！？](?=\S)|\n(?=\S)")


def openness(loudness: float, steps: int) -> float:
    """From 0 to 1. In steps, so that a change too small to see is not sent or drawn."""
    decibels = 20 * math.log10(max(loudness, 1e-9))
    return round(steps * min(1, max(0, (decibels - CLOSED_DB) / (WIDE_DB - CLOSED_DB)))) / steps


def mood(reply: str, usual_language: str) -> str:
    """The first under `[page.moods]` whose pattern fits."""
    return _mood(reply[:OPENING], usual_language)


def caption(heard: str) -> str:
    """The sentence that is being said, or the end of a long one."""
    tail = heard[-CAPTION_BYTES:].encode(errors="replace")[-CAPTION_BYTES:].decode(errors="ignore")
    *earlier, sentence = _SENTENCE_END.split(tail)
    return sentence.strip() if earlier or len(tail) == len(heard) else "…" + re.sub(r"^\S{0,20}\s", "", sentence)


@functools.lru_cache(1)
def _mood(opening: str, usual_language: str) -> str:
    moods = language_of(opening, usual_language).data["page"]["moods"]
    return next((name for name, pattern in moods.items() if re.search(pattern, opening, re.IGNORECASE)), "calm")
