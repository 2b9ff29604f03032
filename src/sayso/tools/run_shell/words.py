"""Splitting a command into words, with a shell's quotes, comments, `~` and globs. No shell is ever started.

Whatever else a shell would act on is refused by name, so that no command is taken to mean something else.
"""

import glob
import itertools
import os
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from sayso.core.errors import BadUsage, Denied

MAX_WORDS = 20_000
MAX_GLOB = 1000
_VARIABLES = "Variables and substitutions ($ and `)"
_UNSUPPORTED = {
    r"\|": "Pipes (|)",
    "&": "Chains and background jobs (&)",
    ";": "Chains (;)",
    "[<>]": "Redirections (< and >)",
    "[$`]": _VARIABLES,
    "[()]": "Subshells (parentheses)",
    r"^[^{]*+\{(?>.*?(?:,|\.\.)).*\}": "Brace lists ({a,b})",
}
# On Windows a backslash separates folders.
_ESCAPE, _SLASH = ("(?!)", r"/\\") if os.name == "nt" else (r"\\", "/")
_PIECE = re.compile(
    rf"""{_ESCAPE}\r?\n|'(?P<single>[^']*)'|"(?P<double>(?:{_ESCAPE}.|(?!{_ESCAPE})[^"])*)"|{_ESCAPE}(?P<escaped>.)"""
    r"|(?P<bare>[^ \t\r\n])",
    re.DOTALL,
)
_TOKEN = re.compile(rf"{_ESCAPE}\r?\n|#[^\n]*|(?P<line_end>\n)|(?P<word>(?:{_PIECE.pattern})+)", re.DOTALL)
_IN_DOUBLE_QUOTES = re.compile(rf'{_ESCAPE}(?:\n|(["\\$`]))|(`|\$(?:{_ESCAPE}\n)*[\w{{(\[@*#?$!-])')
_GLOB_PART = re.compile(rf"\[[!^]?+\]?+[^\]{_SLASH}]*\]|.")

# Whether a glob may look into a folder.
MayList = Callable[[str], bool]


class _Piece(NamedTuple):
    """One bare character, or a stretch of quoted text."""

    text: str
    quoted: bool


def split(command: str, folder: str, may_list: MayList) -> list[str]:
    if "\0" in command:
        raise BadUsage("The command holds a NUL character.")
    words: list[str] = []
    ended = False
    for token in _TOKEN.finditer(command):
        if token["line_end"]:
            ended = bool(words)
        elif token["word"] and ended:
            raise Denied("Several lines are not supported: run_shell runs one program.")
        elif token["word"]:
            words += _expand(list(_pieces(token["word"])), folder, may_list)
        if len(words) > MAX_WORDS:
            raise BadUsage(f"The command comes to more than {MAX_WORDS:,} words.")
    if not words:
        raise BadUsage("The command is empty.")
    return words


def _pieces(word: str) -> Iterator[_Piece]:
    def unescaped(found: re.Match[str]) -> str:
        if found[2]:
            raise _unsupported(_VARIABLES)
        return found[1] or ""

    for piece in _PIECE.finditer(word):
        match piece.lastgroup:
            case "bare" if piece[0] in "'\"":
                raise BadUsage(f"The command has a {piece[0]} that is never closed.")
            case "bare" if re.match(_ESCAPE, piece[0]):
                raise BadUsage("The command ends in a backslash.")
            case "double":
                yield _Piece(_IN_DOUBLE_QUOTES.sub(unescaped, piece["double"]), quoted=True)
            case str(kind):
                yield _Piece(piece[kind], quoted=kind != "bare")


def _expand(pieces: list[_Piece], folder: str, may_list: MayList) -> list[str]:
    for signs, name in _UNSUPPORTED.items():
        if re.search(signs, _shape(pieces)):
            raise _unsupported(name)
    if user := re.match(rf"~[\w.-]*(?=[{_SLASH}]|\Z)", _shape(pieces)):
        pieces = [_Piece(os.path.expanduser(user[0]), quoted=True), *pieces[user.end() :]]
    word = "".join(piece.text for piece in pieces)
    if not re.search(r"[*?\[]", _shape(pieces)):
        return [word]
    if len(word) > MAX_GLOB:
        raise BadUsage(f"A glob can be at most {MAX_GLOB:,} characters long. If the word is no glob, quote it.")
    found = iter([""])
    for name in re.findall(f"[^{_SLASH}]+[{_SLASH}]*|[{_SLASH}]+", _glob(pieces)):
        found = _matches_under(found, name, folder, may_list)
    paths = sorted(itertools.islice(found, MAX_WORDS + 1))
    # A file called `-rf` stays a file.
    return [os.path.join(".", path) if path.startswith("-") else path for path in paths] or [word]


def _shape(pieces: list[_Piece]) -> str:
    """A character for each piece, with a quote mark for a quoted one: all that a shell would act on."""
    return "".join("'" if quoted else text for text, quoted in pieces)


def _glob(pieces: list[_Piece]) -> str:
    """The word as Python's `glob` has to be given it."""
    pattern = ""
    for part in _GLOB_PART.finditer(_shape(pieces)):
        inner = pieces[part.start() : part.end()]
        text = "".join(piece.text for piece in inner)
        if len(inner) == 1:
            pattern += text if part[0] in "*?" else glob.escape(text)
        elif re.search(r".\[[:=.]", text) or any(quoted and set(signs) & set("[]!^-/") for signs, quoted in inner):
            raise _unsupported("Named classes and quoted signs in a glob's brackets ([[:alpha:]])")
        else:
            pattern += re.sub(r"^\[\^", "[!", text)
    return pattern


def _matches_under(parents: Iterator[str], name: str, folder: str, may_list: MayList) -> Iterator[str]:
    for parent in parents:
        if may_list(place := os.path.join(folder, parent)):
            yield from (parent + found for found in glob.iglob(name, root_dir=place))


def _unsupported(what: str) -> Denied:
    return Denied(f"{what} are not supported: run_shell runs one program. To mean the signs, use 'single quotes'.")
