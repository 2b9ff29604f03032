"""Tools and the guard explain themselves in English. This says the gist in the user's language, and shows the rest."""

import re

from sayso.core.language import Language
from sayso.mouth.speakable import only_shown

MOST_WORDS = 15
_UNHEARD_SIGNS = re.compile(r"[<>|;&`$*~\n]|\.\.|\s[./](?:[\s'\"]|$)")

# The messages for the commonest reasons, by the English that gives each away.
_REASONS = {
    "reason_protected": "is protected",
    "reason_outside": "is outside the folders that tools may change",
    "reason_runnable": "start-up files|opening it could run it|would be run",
    "reason_program": "is not an allowed program",
    "reason_stopped": "stopped by the KILL file",
    "reason_budget": "could cost|budget has nothing left",
    "reason_missing": "does not exist|No such file",
    "reason_locked": "has locked the database",
    "reason_disk_full": "No space left|disk that holds .* is full",
}


def word_failure(reason: str, spoken: Language, denied: bool) -> str:
    reason = reason.strip().partition("\n")[0]
    known = next((message for message, sign in _REASONS.items() if re.search(sign, reason)), None)
    if known or not spoken.says_english:
        reason = f"{spoken.say(known or 'reason_shown')} {only_shown(reason)}"
    return spoken.say("denied" if denied else "failed", reason=reason)


def word_command(command: str, spoken: Language) -> str:
    """As bare words. The mouth would skip what looks like a path or code, and `rm -r` must be heard with its target."""
    words = bare_words(command)
    unclear = len(words) > MOST_WORDS or _UNHEARD_SIGNS.search(command)
    return spoken.say("agent_run_unclear" if unclear else "agent_run", words=" ".join(words[:MOST_WORDS]))


def bare_words(text: str) -> list[str]:
    return re.findall(r"[^\W_]{1,40}", text)
