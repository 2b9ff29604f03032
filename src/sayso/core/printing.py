"""Making others' text safe to show."""

import re

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """Text from files and models must not steer the terminal, or reverse the order in which it shows a name."""
    return _CONTROL.sub("\ufffd", text.replace("\r\n", "\n"))
