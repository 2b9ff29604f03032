"""One reply's way from text to sound, and how far the listener got."""

import asyncio
import re
import time
from dataclasses import dataclass, replace

import numpy as np

from sayso.audio.playback import Playback, Speaker
from sayso.core.clock import SPEAKER_RATE
from sayso.core.language import HAN, Language
from sayso.core.tasks import set_within
from sayso.engines.voices.protocol import Phrase, Voice
from sayso.mouth.clauses import SHORTEST_HEAD, Clauses, Cut

# With less sound than this in hand, speak the words that have come rather than wait for the clause.
RUNNING_DRY_S = 0.2
# Beyond this, making more sound only takes the processor from the ear. A paused reply, or a guess, makes the least.
AHEAD_S = 3
# Slower text would run dry in mid-clause, and then it is better not to have begun.
FAST_LETTERS_PER_S = 40
SPOKEN_LETTERS_PER_S = 15
# So many letters can be planned while the first word of them plays.
SHORT_CLAUSE = 80
BETWEEN_SENTENCES = np.zeros(SPEAKER_RATE // 8, np.float32)
AUDIBLE = 0.01
POLL_S = 0.02
FIRST_WORD = re.compile(rf"[^\W\d_{HAN}]{{{SHORTEST_HEAD},20}}")


@dataclass
class Spoken:
    cut: Cut
    first_sample: int
    samples: int | None = None
    """Unknown until all of the phrase has been made."""


class Speech:
    def __init__(self, voice: Voice, language: Language, speaker: Speaker) -> None:
        self.playback: Playback = speaker.playback()
        self._voice, self._language, self._speaker = voice, language.code, speaker
        self._clauses = Clauses(language.data["words"]["abbreviations"])
        self._spoken: list[Spoken] = []
        self._first_text: tuple[float, int] | None = None
        self._more = asyncio.Event()
        self._rehearsed = False

    def add(self, text: str) -> None:
        self._clauses.text += text
        self._first_text = self._first_text or (time.monotonic(), len(text))
        self._more.set()

    def end(self) -> None:
        self._clauses.ended = True
        self._more.set()

    async def run(self) -> None:
        """Returns when all the text has been played, or when it no longer can be."""
        while self._speaker.connected and not self.playback.closed and not self._all_played():
            wanted_s = RUNNING_DRY_S if self.playback.paused else AHEAD_S
            if self.playback.seconds_left < wanted_s and (cut := self._next_cut()):
                await self._speak(cut)
            elif self._voice.joins_words and not self._rehearsed and FIRST_WORD.fullmatch(word := self._clauses.text):
                await self._rehearse(word)
            else:
                self._more.clear()
                await set_within(self._more, POLL_S)

    def heard(self) -> str:
        """The text up to the last word that was played."""
        text, played = self._clauses.text, self.playback.played
        if self._all_played():
            return text
        current = next((spoken for spoken in reversed(self._spoken) if spoken.first_sample < played), None)
        if current is None:
            return ""
        cut = current.cut
        samples = current.samples or len(cut.phrase.text) * SPEAKER_RATE / SPOKEN_LETTERS_PER_S
        reached = cut.start + round((cut.end - cut.start) * min(1, (played - current.first_sample) / samples))
        if text[reached : reached + 1].isalnum():  # half a word is not a word heard
            return re.sub(rf"(?<!\S)[^\s{HAN}]+$", "", text[:reached]).rstrip()
        return text[:reached].rstrip()

    def _all_played(self) -> bool:
        made = not self._spoken or self._spoken[-1].samples is not None
        taken = self._clauses.ended and self._clauses.taken == len(self._clauses.text)
        return taken and made and not self.playback.seconds_left

    def _next_cut(self) -> Cut | None:
        hurry = self._in_a_hurry()
        return self._clauses.take(hurry, least=hurry and not self._spoken)

    def _in_a_hurry(self) -> bool:
        if not self._voice.joins_words or not self._first_text or self.playback.seconds_left > RUNNING_DRY_S:
            return False
        if self._clauses.ended:
            return self._clauses.ends_within(SHORT_CLAUSE)
        since, letters = self._first_text
        mid_clause = bool(self._spoken and self._spoken[-1].cut.phrase.after)
        return mid_clause or len(self._clauses.text) - letters >= FAST_LETTERS_PER_S * (time.monotonic() - since)

    async def _speak(self, cut: Cut) -> None:
        if not cut.phrase.text:
            return
        if self.playback.written and self._spoken[-1].cut.phrase.text[-1] in ".!?。！？":
            self.playback.write(BETWEEN_SENTENCES)
        self._spoken.append(spoken := Spoken(cut, self.playback.written))
        await asyncio.to_thread(self._make_sound, cut.phrase)
        spoken.samples = self.playback.written - spoken.first_sample

    async def _rehearse(self, word: str) -> None:
        """The first token is most often a whole word, so the voice prepares it before the next one proves it."""
        self._rehearsed = True
        phrase = Phrase(word, after="2", language=self._language)  # a number is a word in any language
        await asyncio.to_thread(next, self._voice.speak(phrase), None)

    def _make_sound(self, phrase: Phrase) -> None:
        begun = bool(phrase.before)
        for sound in self._voice.speak(replace(phrase, language=self._language)):
            if self.playback.closed:
                return
            if not begun and (audible := np.flatnonzero(np.abs(sound) > AUDIBLE)).size:
                sound, begun = sound[max(0, audible[0] - SPEAKER_RATE // 200) :], True
            if begun:
                self.playback.write(sound)
