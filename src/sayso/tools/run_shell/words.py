"""Splitting a command into words, with a shell's quotes, `~` and globs. No shell is ever started."""

import glob
import itertools
import os
import re

from sayso.core.errors import BadUsage, Denied

MAX_WORDS = 20_000
UNSUPPORTED = {
    "|": "Pipes (|)",
    "&": "Chains and background jobs (&)",
    ";": "Chains (;)",
    "\n": "Several lines",
    **dict.fromkeys("<>", "Redirections (< and >)"),
    **dict.fromkeys("$`", "Variables and substitutions ($ and `)"),
    **dict.fromkeys("()", "Subshells (parentheses)"),
}
# On Windows a backslash separates folders.
_ESCAPE = "(?!)" if os.name == "nt" else r"\\"
_PIECE = re.compile(
    rf"""(?P<gap>[ \t]+)|'(?P<single>[^']*)'|"(?P<double>(?:{_ESCAPE}.|[^"])*+)"|{_ESCAPE}(?P<escaped>.)|(?P<bare>.)""",
    re.DOTALL,
)


def split(command: str, folder: str) -> list[str]:
    if "\0" in command:
        raise BadUsage("The command holds a NUL character.")
    words: list[str] = []
    for is_gap, pieces in itertools.groupby(_PIECE.finditer(command.strip()), lambda piece: piece.lastgroup == "gap"):
        if not is_gap:
            words += _expand([_read(piece) for piece in pieces], folder)
        if len(words) > MAX_WORDS:
            raise BadUsage(f"The command comes to more than {MAX_WORDS:,} words.")
    if not words:
        raise BadUsage("The command is empty.")
    return words


def _read(piece: re.Match[str]) -> tuple[str, bool]:
    """The piece's text, and whether it was quoted."""
    kind = str(piece.lastgroup)
    text = piece[kind]
    if kind == "bare" and text in UNSUPPORTED:
        raise Denied(f"{UNSUPPORTED[text]} are not supported: run_shell runs one program. To mean the sign, quote it.")
    if kind == "bare" and text in "'\"":
        raise BadUsage(f"The command has a {text} that is never closed.")
    return (re.sub(rf'{_ESCAPE}(["\\$`])', r"\1", text) if kind == "double" else text), kind != "bare"


def _expand(pieces: list[tuple[str, bool]], folder: str) -> list[str]:
    if pieces[0] == ("~", False) and (len(pieces) == 1 or pieces[1][0].startswith(("/", os.sep))):
        pieces[0] = (os.path.expanduser("~"), True)
    word = "".join(text for text, _ in pieces)
    if not any(text in "*?[" for text, quoted in pieces if not quoted):
        return [word]
    pattern = "".join(glob.escape(text) if quoted else text for text, quoted in pieces)
    found = sorted(itertools.islice(glob.iglob(pattern, root_dir=folder), MAX_WORDS + 1))
    # A file called `-rf` stays a file.
    return [os.path.join(".", path) if path.startswith("-") else path for path in found] or [word]
