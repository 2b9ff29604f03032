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


def statuses(folder: str) -> dict[str, os.stat_result]:
    """What a folder holds, by name. Asking relative to the open folder spares the system a path lookup for each."""
    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY) if os.scandir in os.supports_fd else None
    found = {}
    try:
        with os.scandir(folder if descriptor is None else descriptor) as listing:
            for entry in listing:
                try:
                    # On Windows only lstat gives the file's number.
                    status = os.lstat(entry) if descriptor is None else entry.stat(follow_symlinks=False)
                except FileNotFoundError:
                    continue
                found[entry.name] = status
    finally:
        if descriptor is not None:
            os.close(descriptor)
    return found
