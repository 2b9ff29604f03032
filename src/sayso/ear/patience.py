"""How much longer to wait, once the user has paused, before taking the turn.

No one cue is enough. The turn model hears intonation but often doubts a sentence that is read out; the recogniser
knows whether the words make a sentence but is easily satisfied. Each adds to the wait as far as it doubts, and
more if the other doubts too. People who speak slowly also pause for longer, so their pace stretches the wait.
"""

from sayso.core.language import is_unspaced, language
from sayso.ear.heard import Readiness
from sayso.engines.recogniser import Transcript

LONGEST_WAIT_S = 1.8
SOUND_ALONE_S, WORDS_ALONE_S, BOTH_S = 0.2, 0.8, 0.6
WITHOUT_TURN_MODEL = 0.25
# "Why," or "My father" sounds finished, but more often opens a sentence.
OPENER_LETTERS, OPENER_S = 10, 0.45
ANSWERS = ("yes", "no", "confirm", "stop", "backchannel")
# Fewer letters than this say nothing about pace.
FEWEST_LETTERS = 6
SLOW_LETTERS_PER_S = 11
# How long a pause must last however finished the turn seems. Keeping a turn open costs nothing while its answer is
# being thought of, and an answer sooner than a breath would often cut in.
SHORTEST_WAIT_S = {
    Readiness.WAITING: 0,
    Readiness.COMMAND: 0.06,
    Readiness.ROUTING: 0.8,
    Readiness.THINKING: 0.5,
    Readiness.READY: 0.2,
    Readiness.DOUBTED: 0.8,
}


def patience_s(transcript: Transcript, sounds_finished: float | None, spoken_s: float, is_command: bool) -> float:
    spoken = language(transcript.language)
    last_word = transcript.text.rpartition(" ")[2].strip(".,…").casefold()
    words_finished = 1 if is_command else transcript.finished
    if last_word in spoken.data["words"]["unfinished"]:
        words_finished = 0
    sound = WITHOUT_TURN_MODEL if sounds_finished is None else sounds_finished
    sound_doubt = _doubt(sound, none_above=0.75, full_below=0.05)
    wait = (
        SOUND_ALONE_S * (sound_doubt + _doubt(sound, none_above=0.08, full_below=0.03))  # twice when it is sure
        + WORDS_ALONE_S * _doubt(words_finished, none_above=0.75, full_below=0.2)
        + BOTH_S * sound_doubt * _doubt(words_finished, none_above=0.85, full_below=0.5)
    )
    # A Chinese character takes about as long to say as three letters.
    letters = sum(3 if is_unspaced(letter) else 1 for letter in transcript.text if letter.isalnum())
    if letters <= OPENER_LETTERS and not (is_command or any(spoken.means(each, transcript.text) for each in ANSWERS)):
        wait = max(wait, OPENER_S)
    slowness = max(1, SLOW_LETTERS_PER_S * spoken_s / max(letters, FEWEST_LETTERS))
    return min(LONGEST_WAIT_S, wait * slowness**2.5)


def _doubt(chance: float, none_above: float, full_below: float) -> float:
    return min(1, max(0, (none_above - chance) / (none_above - full_below)))
