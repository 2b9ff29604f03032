"""What Sayso needs of a speech recogniser."""

import re
from dataclasses import dataclass
from typing import Protocol

from sayso.core.clock import Samples
from sayso.core.language import HAN, respelled
from sayso.core.locales import TRADITIONAL, usual
from sayso.engines.runtime import Cancel


@dataclass(frozen=True)
class Transcript:
    text: str
    language: str
    finished: float = 0.5
    """How likely it is, from the words alone, that a sentence ends here."""


class Recogniser(Protocol):
    quick: bool
    """Whether it is cheap enough to run again and again while the user is still speaking."""

    def recognise(self, audio: Samples, draft: Transcript | None = None, cancel: Cancel | None = None) -> Transcript:
        """The words in one clip. `draft`, the transcript of the clip's beginning, may make it quicker."""
        ...


def as_user_writes(text: str, code: str, tag: str) -> str:
    """Recognisers write Chinese in either script as the fancy takes them, and with Latin commas."""
    if code != "zh":
        return text
    text = re.sub(f"(?<=[{HAN}])([,?!]) ?", lambda mark: {",": "，", "?": "？", "!": "！"}[mark[1]], text)
    return respelled(text, traditional=usual(tag) == TRADITIONAL)
