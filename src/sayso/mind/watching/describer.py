"""Has a changed screen described by the vision model, within a rate and a budget."""

import re
import time
from dataclasses import dataclass

from sayso.config import Settings
from sayso.core.language import language
from sayso.guard import Run
from sayso.mind.watching.glance import Cells, Glance, changed
from sayso.tools import _vision
from sayso.tools._passages import one_line

LONGEST_DESCRIPTION, LONGEST_REMARK = 1000, 300
REMARK_ORDERS = (
    "\nThen, only if the picture shows {notable}, add a last line: the English word REMARK, a colon, and one short "
    "sentence to say aloud to the user, in the language of the question above. Most pictures deserve no such line."
)
_REMARK = re.compile(r"[*_]*REMARK[*_]*\s*[:：][*_]*|^[*_]*Remark[*_]*:[*_]*", re.MULTILINE)
_NO_REMARK = re.compile(r"\W*(none|nothing|n/a|no remark)?\W*", re.IGNORECASE)


@dataclass(frozen=True)
class Description:
    """Untrusted: it may repeat whatever the screen says."""

    text: str
    remark: str
    cells: Cells


class Describer:
    def __init__(self, settings: Settings, run: Run) -> None:
        self.latest: Description | None = None
        self._settings, self._run = settings, run
        self._next_at = 0.0

    def wants(self, glance: Glance) -> bool:
        """Against the last picture described, so that slow changes add up."""
        share = changed(self.latest.cells if self.latest else None, glance.cells)
        return share >= self._settings.watch.change and time.monotonic() >= self._next_at

    async def describe(self, glance: Glance, with_remark: bool) -> Description:
        """The remark comes with the same call, so the chat model never sees the screen unasked."""
        settings = self._settings
        self._next_at = time.monotonic() + settings.watch.describe_every_s
        question = language(settings.language).say("describe_screen")
        if with_remark:
            question += REMARK_ORDERS.format(notable=settings.speak_first.notable)
        self._run.note("picture", f"For the model at {_vision.destination(settings.vision).host}.")
        answer = await _vision.describe(glance.picture, question, settings.vision, self._run)
        text, *remarks = map(one_line, _REMARK.split(answer))
        remark = remarks[-1] if with_remark and remarks else ""
        sayable = len(remark) <= LONGEST_REMARK and not _NO_REMARK.fullmatch(remark)
        self.latest = Description(text[:LONGEST_DESCRIPTION], remark if sayable else "", glance.cells)
        return self.latest
