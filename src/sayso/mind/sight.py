"""What is on the screen, which the watcher keeps current and the assistant tells when asked."""

import time

# How long after the last screenshot its description may still be given as what is on the screen.
FRESH_S = 6


class Sight:
    def __init__(self) -> None:
        self._text, self._at = "", 0.0

    def saw(self, text: str, at: float) -> None:
        self._text, self._at = text, at

    def forget(self) -> None:
        self._text = ""

    def now(self) -> str:
        """Empty if the screen is not being watched, or has changed. Untrusted."""
        return self._text if time.monotonic() - self._at <= FRESH_S else ""
