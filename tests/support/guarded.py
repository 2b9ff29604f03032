"""A guard over a scratch folder, and ways to fill and compare such folders."""

import json
import os
from contextlib import closing
from pathlib import Path

import pytest

from sayso import config
from sayso.app.guard import open_guard
from sayso.config.guard import GuardSettings
from sayso.guard import Caller

YES = Caller("test", approve=lambda waiting: True)
NOBODY = Caller("test")


def guard_for(*roots, **settings):
    section = GuardSettings(writable_roots=list(roots), **settings)
    return open_guard(config.load().model_copy(update={"guard": section}))


def fill(folder, files):
    """`files` maps relative paths to their text, or is a list of paths, each of which holds its own name."""
    for name in files:
        path = Path(folder, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(os.fsencode(files[name] if isinstance(files, dict) else name))
    return Path(folder)


def tree(folder):
    """Every name under the folder: a file's text, `-> target` for a link, and None for a folder."""

    def content(path):
        if path.is_symlink():
            return f"-> {path.readlink()}"
        return None if path.is_dir() else os.fsdecode(path.read_bytes())

    return {path.relative_to(folder).as_posix(): content(path) for path in Path(folder).rglob("*")}


def files_in(folder):
    return {name: text for name, text in tree(folder).items() if text is not None}


@pytest.fixture
def root(tmp_path, monkeypatch):
    """The one writable root, for the command line too. It is in a scratch home folder."""
    user = tmp_path.resolve() / "user"
    (user / "Downloads").mkdir(parents=True)
    monkeypatch.setenv("HOME", str(user))
    monkeypatch.setenv("USERPROFILE", str(user))
    monkeypatch.setenv("SAYSO_GUARD__WRITABLE_ROOTS", json.dumps([str(user / "Downloads")]))
    return user / "Downloads"


@pytest.fixture
def guard(root):
    with closing(guard_for(root)) as opened:
        yield opened


@pytest.fixture
def call(guard):
    """Calls a tool with the user's approval."""

    def call(tool, caller=YES, **arguments):
        plain = {name: str(value) if isinstance(value, Path) else value for name, value in arguments.items()}
        return guard.call(tool, plain, caller)

    return call
