"""Desktop entries: the files by which a Linux desktop knows and starts a program."""

import re
from collections.abc import Sequence

APP_ID = "local.sayso.Sayso"


def desktop_entry(command: Sequence[str]) -> str:
    run = " ".join(map(_quoted, command))
    return f"[Desktop Entry]\nType=Application\nName=Sayso\nExec={run}\nNoDisplay=true\n"


def _quoted(word: str) -> str:
    """Escaped once as an argument, and again as a string value."""
    if not re.fullmatch(r"[\w/.-]+", word):
        word = '"' + re.sub(r'["`$\\]', r"\\\g<0>", word) + '"'
    return word.replace("\\", "\\\\").replace("\n", "\\n").replace("%", "%%")
