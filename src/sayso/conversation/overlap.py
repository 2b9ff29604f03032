"""What to make of speech that comes while a reply is under way."""

from sayso.conversation.reply import Reply
from sayso.core.language import Language

# Speech this soon after the first sound was not a reaction to it.
TOO_SOON_S = 0.7
# A guess of fewer bytes may be a misheard "mm-hm", which must not cut the reply.
SURELY_WORDS = 10
# The longest stretch of its own voice that can reach the ear before the reply pauses.
ECHO_LETTERS = 60
# How far the sound may be ahead of the words that are counted as heard.
AHEAD_LETTERS = 15


def is_too_soon(reply: Reply, at: float) -> bool:
    """Whether speech that began then is the rest of the turn that is being answered."""
    if reply.turn.spoken_at is None or reply.turn.acted:
        return False
    first_sound = reply.speech.playback.started if reply.speech else reply.turn.spoken_at
    return first_sound is None or at - first_sound < TOO_SOON_S


def interrupts(reply: Reply, text: str, spoken: Language) -> bool:
    """Neither "mm-hm" nor the reply's own echo does."""
    just_played = _letters(reply.text[: len(reply.heard) + AHEAD_LETTERS], spoken)[-ECHO_LETTERS:]
    is_echo = _letters(text, spoken) in just_played
    return spoken.means("stop", text) or not (is_echo or spoken.means("backchannel", text))


def is_too_little(guess: str, spoken: Language) -> bool:
    """To cut a reply on before the turn is over. "Stop" is, since it may only open the sentence."""
    return len(_letters(guess, spoken).encode()) < SURELY_WORDS or spoken.means("stop", guess)


def _letters(text: str, spoken: Language) -> str:
    return "".join(spoken.words(text))
