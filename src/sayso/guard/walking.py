"""Walking a tree without following links."""

import os
from collections.abc import Callable, Iterator


def walk(top: str, enter: Callable[[os.DirEntry[str]], bool] = lambda _: True) -> Iterator[os.DirEntry[str]]:
    """Everything under `top`, a folder before its contents. A folder that cannot be listed looks empty."""
    folders = [top]
    while folders:
        try:
            with os.scandir(folders.pop()) as listing:
                entries = list(listing)
        except OSError:
            continue
        for entry in entries:
            yield entry
            if entry.is_dir(follow_symlinks=False) and enter(entry):
                folders.append(entry.path)
