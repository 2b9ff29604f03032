"""Ignored folders of installed packages, which a project needs in order to run."""

import glob
import os
import shutil
from collections.abc import Callable, Iterable

from sayso.guard.policy import Policy

NAMES = (".venv", "venv", "node_modules", "vendor", "bower_components", "Pods", "deps")
_PROGRAMS = ("bin", "Scripts", ".bin")
# The files of a Python environment that name the project or the environment by its full path.
_NAMING_PATHS = ("bin/*", "[lL]ib/**/site-packages/*.pth", "[lL]ib/**/site-packages/__editable__*.py")


def holds_them(entry: os.DirEntry[str], policy: Policy) -> bool:
    usual = entry.name in NAMES or os.path.isfile(os.path.join(entry.path, "pyvenv.cfg"))
    return usual and os.path.isdir(entry) and not policy.secrets.match(os.path.realpath(entry.path))


def program_folders(folders: Iterable[str]) -> list[str]:
    return [path for folder in folders for name in _PROGRAMS if os.path.isdir(path := os.path.join(folder, name))]


def duplicate(path: str, repository: str, copy: str, keep_going: Callable[[], None]) -> None:
    """With no sandbox to make the user's folder read-only, the agent gets one of its own, pointed at the copy."""

    def copy_file(source: str, target: str) -> None:
        keep_going()
        shutil.copy2(source, target)

    folder = shutil.copytree(f"{repository}/{path}", f"{copy}/{path}", symlinks=True, copy_function=copy_file)
    if not os.path.isfile(f"{folder}/pyvenv.cfg"):
        return
    for pattern in _NAMING_PATHS:
        for name in glob.glob(pattern, root_dir=folder, recursive=True):
            script = os.path.join(folder, name)
            if os.path.isfile(script) and os.path.realpath(script) == os.path.normpath(script):
                with open(script, "rb") as file:
                    data = file.read()
                if os.fsencode(repository) in data and b"\0" not in data:
                    with open(script, "wb") as rewritten:
                        rewritten.write(data.replace(os.fsencode(repository), os.fsencode(copy)))
