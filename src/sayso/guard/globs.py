"""Matching paths against many globs at once."""

import os
import re
from collections.abc import Iterable


def inside(path: str, folder: str) -> bool:
    """Whether a normalised path is the folder or lies under it."""
    return path == folder or path.startswith(folder.rstrip(os.sep) + os.sep)


class Globs:
    """A glob that starts with `~` or `/` names one place; any other matches at any depth. Case is ignored."""

    def __init__(self, globs: Iterable[str], places: Iterable[str] = ()) -> None:
        """`places` are literal paths."""
        self.places = set(places)
        floating = []
        for glob in globs:
            glob = os.path.expanduser(glob.removeprefix("**/").removesuffix("/**").removesuffix("/*").rstrip("/"))
            if os.path.isabs(glob):
                self.places.add(os.path.normpath(glob))
            else:
                floating.append(glob)
        # ~/.ssh may be a link into a folder of dotfiles, which is then as secret.
        at_home = (os.path.join(os.path.expanduser("~"), glob) for glob in floating)
        linked = [place for place in (*self.places, *at_home) if os.path.exists(place)]
        self.places.update(os.path.realpath(place) for place in linked)
        anchored = [_folded(place) for place in self.places]
        floating = [_folded(glob) for glob in floating]
        self._path = re.compile(f"(?:^{_any_of(anchored)}|/{_any_of(floating)})(?:/|\\Z)", re.DOTALL)
        self._name = re.compile(_any_of({glob.rpartition("/")[2] for glob in anchored + floating}), re.DOTALL)

    def match(self, path: str) -> bool:
        return self._path.search(_folded(path)) is not None

    def matched_part(self, path: str) -> str | None:
        """From the first name that matches to the end."""
        found = self._path.search(_folded(path))
        return found.string[found.start() :] if found else None

    def match_child(self, path: str, name: str) -> bool:
        """Much quicker than `match`, for a path whose folder is known not to match."""
        return self._name.fullmatch(name.lower()) is not None and self.match(path)

    def lie_under(self, folder: str) -> bool:
        start = _folded(folder).rstrip("/") + "/"
        return any(_folded(place).startswith(start) for place in self.places)


def _folded(path: str) -> str:
    return path.lower().replace(os.sep, "/")


def _any_of(globs: Iterable[str]) -> str:
    wildcards = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}
    patterns = (
        "".join(wildcards.get(part) or re.escape(part) for part in re.split(r"(\*\*/|\*\*|\*|\?)", glob))
        for glob in globs
    )
    return f"(?:{'|'.join(patterns) or '(?!)'})"
