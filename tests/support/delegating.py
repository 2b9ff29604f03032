"""A repository with work in progress, and agents that are shell scripts."""

import json
import subprocess

import pytest

from sayso.guard import Caller, sandbox
from tests.support import needs
from tests.support.guarded import fill, guard_for

# As with --execute: the delegation is approved, and its change is left waiting.
EXECUTE = Caller("test", approve=lambda waiting: None if waiting.follow_up else True)


def git(folder, *words):
    author = ("-c", "user.name=Test", "-c", "user.email=test@localhost")
    command = [needs.program("git"), *author, *map(str, words)]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True).stdout


def committed(folder, files):
    git(fill(folder, files), "init", "-q", "-b", "main")
    git(folder, "add", "-A")
    git(folder, "commit", "-qm", "First commit")
    return folder


@pytest.fixture
def repository(root, monkeypatch):
    monkeypatch.delenv("XDG_CACHE_HOME", raising=False)
    files = {"app.py": "old\n", "lib/util.py": "util\n", "notes": "old\n", ".gitignore": ".venv\nnode_modules\n*.log\n"}
    folder = committed(root / "project", files)
    git(fill(folder, {"staged": "staged\n"}), "add", "staged")
    return fill(folder, {"notes": "edited\n", "draft": "untracked\n", "build.log": "ignored\n"})


@pytest.fixture
def sandboxed():
    sandbox.bubblewrap() or needs.missing("bubblewrap does not work here")


@pytest.fixture(params=["sandbox", "no sandbox"])
def either_way(request, monkeypatch):
    if request.param == "sandbox":
        request.getfixturevalue("sandboxed")
    else:
        monkeypatch.setattr(sandbox, "bubblewrap", lambda: None)


def use_script(monkeypatch, script, **more):
    """Makes it the usual agent. The request is "$1"."""
    agent = {"command": [needs.program("sh"), "-ec", script, "agent", "{goal}"], **more}
    monkeypatch.setenv("SAYSO_CODING__AGENTS", json.dumps({"script": agent}))


@pytest.fixture
def delegate(root, repository, monkeypatch):
    """Runs a script as the agent, under the settings in the environment. `.guard` is the guard that it last used."""
    opened = []

    def run(script=None, tool="delegate_coding", caller=EXECUTE, **arguments):
        if script:
            use_script(monkeypatch, script)
        opened.append(guard := guard_for(root))
        run.guard = guard
        return guard.call(tool, {"goal": "Fix it", "working_dir": str(repository)} | arguments, caller)

    yield run
    for guard in opened:
        guard.close()
