"""Telling from a terminal's text what the agent in it would make of a key."""

import re
from dataclasses import dataclass

# An agent's input box and footer fill at least this many lines, so its prose is not among them.
OWN_LINES = 4
STATUS_LINES = 12
TAIL_LETTERS = 12

_CHOICE = re.compile(r"^\W*[❯›] *\d\. +(?:yes|no|allow)\b", re.IGNORECASE | re.MULTILINE)
_PROMPT = re.compile(
    r"\besc(?:ape)?\S* (?:to )?(?:cancel|decline|reject|exit)|\benter (?:to )?(?:confirm|select|continue|submit)"
    r"|allow once|do you want to|would you like to|permission required|\(y\)|\by(?:es)?/no?\b|password:|shell mode",
    re.IGNORECASE,
)
_COMMAND = re.compile(r"[\s│┃❯›>]*[!/]")
_BUSY = re.compile(r"\besc (?:again )?(?:to )?interrupt\b|^──.*Working|Waiting for startup", re.MULTILINE)
_FOLDED_PASTE = re.compile(r"\[paste[^\]]*\]", re.IGNORECASE)


@dataclass(frozen=True)
class Screen:
    program: str
    column: int
    row: int
    """Where the cursor is. Agents keep it in their input box even while they hide it."""
    lines: tuple[str, ...]

    @property
    def busy(self) -> bool:
        return bool(_BUSY.search("\n".join(self._last(STATUS_LINES))))

    @property
    def asking(self) -> bool:
        """Whether Enter would answer a question, or run a command that the user has begun to type."""
        near = [*self._last(OWN_LINES), *self.lines[self.row :]]
        return self._offers(near) or bool(_COMMAND.match(self.lines[self.row]))

    @property
    def around_cursor(self) -> str:
        """The cursor's line and the one above, since text may have wrapped."""
        return "".join(self.lines[max(0, self.row - 1) : self.row + 1])

    def holds(self, text: str) -> bool:
        at_cursor = self.around_cursor
        return _letters(text)[-TAIL_LETTERS:] in _letters(at_cursor) or bool(_FOLDED_PASTE.search(at_cursor))

    def took(self, text: str, before: "Screen") -> bool:
        """Whether the text has arrived at the cursor, in a box that is not part of a question."""
        moved = (self.column, self.row) != (before.column, before.row)
        return self.holds(text) and moved and not self._offers(list(self.lines[self.row + 1 :]))

    def _offers(self, near: list[str]) -> bool:
        asks = any(_PROMPT.search(line) and not _BUSY.search(line) for line in near)
        return asks or bool(_CHOICE.search("\n".join(self.lines)))

    def _last(self, count: int) -> list[str]:
        return [line for line in self.lines if line.strip()][-count:]


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text))
