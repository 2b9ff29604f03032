"""How much longer to wait, once the user has paused, before taking the turn.

No one cue is enough. The turn model hears intonation but often doubts a sentence that is read out; the recogniser
knows whether the words make a sentence but is easily satisfied. Each adds to the wait as far as it doubts. And
people who speak slowly also pause for longer, so their pace stretches it.
"""

from sayso.core.language import Language
from sayso.engines.recogniser import Transcript

LONGEST_WAIT_S = 1.8
DOUBTFUL_SOUND_S, DOUBTFUL_WORDS_S = 0.55, 0.8
SURE_SOUND, SURE_WORDS = 0.85, 0.7
WITHOUT_TURN_MODEL = 0.3
# Fewer letters than this say nothing about pace.
FEWEST_LETTERS = 6
SLOW_LETTERS_PER_S = 11


def patience_s(transcript: Transcript, sounds_finished: float | None, spoken_s: float, language: Language) -> float:
    last_word = transcript.text.rpartition(" ")[2].strip(".,…").casefold()
    words_finished = 0 if last_word in language.data["words"]["unfinished"] else transcript.finished
    sound = WITHOUT_TURN_MODEL if sounds_finished is None else sounds_finished
    wait = DOUBTFUL_SOUND_S * _doubt(sound, SURE_SOUND, 0.05) + DOUBTFUL_WORDS_S * _doubt(
        words_finished, SURE_WORDS, 0.2
    )
    # A Chinese character takes about as long to say as three letters.
    letters = sum(3 if letter >= "\u2e80" else 1 for letter in transcript.text if letter.isalnum())
    slowness = max(1, SLOW_LETTERS_PER_S * spoken_s / max(letters, FEWEST_LETTERS))
    return min(LONGEST_WAIT_S, wait * slowness**2.5)


def _doubt(chance: float, none_above: float, full_below: float) -> float:
    return min(1, max(0, (none_above - chance) / (none_above - full_below)))
