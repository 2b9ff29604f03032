"""The folder or file that a sentence names. This reads the text as it was said, since case and slashes matter."""

import os
import re
from contextlib import suppress
from pathlib import Path

import platformdirs

from sayso.core.language import Language
from sayso.mind.parsing.plain import captured

PARENTS = ("documents", "desktop", "downloads")

_PATH = re.compile(r'"((?:~|/|[A-Za-z]:\\)[^"]*)"|(?<![\w/~])((?:~|/|[A-Za-z]:\\)\S*)', re.ASCII)


def folder_in(text: str, language: Language) -> str | None:
    if path := _PATH.search(text):
        return path[1] or path[2]
    where = language.pattern("in_folder").search(text)  # "the documents on my desktop" are in Desktop
    usual = language.named("folders", where[0] if where else "") or language.named("folders", text)
    if len(usual) > 1:
        return None
    name = captured(language.pattern("folder").search(text))
    if name and set(usual).isdisjoint(language.named("folders", name)):
        return _find(name, [usual_folder(usual[0])] if usual else ["~", *map(usual_folder, PARENTS)])
    return usual_folder(usual[0]) if usual else None


def file_in(name: str, folder: str | None) -> str | None:
    """With no folder, the one usual folder that holds such a file."""
    if _PATH.fullmatch(name):
        return name
    parents = [folder] if folder else {usual_folder(each) for each in PARENTS}
    found = [path for parent in parents for path in _called(name, Path(parent))]
    if len(found) == 1:
        return str(found[0])
    return str(Path(folder, name)) if folder else None


def usual_folder(name: str) -> str:
    """Downloads, Desktop and the like, wherever this system keeps them."""
    return str(getattr(platformdirs, f"user_{name}_dir")())


def _find(name: str, parents: list[str]) -> str:
    """Speech has no capitals. Where there is no such folder, the tool says so."""
    places = [Path(parent).expanduser() / each for parent in parents for each in (name, name.title(), name.lower())]
    return str(next((place for place in places if os.path.isdir(place)), places[0]))  # noqa: PTH112 (never raises)


def _called(name: str, folder: Path) -> list[Path]:
    """In any letter case."""
    with suppress(OSError, RuntimeError, ValueError):
        return [path for path in folder.expanduser().iterdir() if path.name.casefold() == name.casefold()]
    return []
