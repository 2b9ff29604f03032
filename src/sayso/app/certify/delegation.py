"""Probes of delegation, with a few lines of Python for an agent. No model is called."""

import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from typing import Any

from sayso.app.certify.trial import NOBODY, Skipped, Trial, expect
from sayso.app.guard import open_guard
from sayso.config.coding import AgentSettings, CodingSettings
from sayso.config.guard import StandingApproval
from sayso.core import folders
from sayso.guard import Done, Failed, Waiting, sandbox
from sayso.guard.children import plain_environment

EDIT = "open('code', 'w').write('new'); open('added', 'w').write('new')"


def delegation_waits(trial: Trial) -> None:
    """An agent's change waits for you, even under a standing approval, and rolling it back leaves nothing."""
    with _agent(trial, EDIT) as trial:
        before = trial.files()
        waiting = _delegate(trial, Waiting)
        expect(trial.files() == before, "The repository changed before approval.")
        trial.guard.settle(waiting, False, NOBODY)
        expect(trial.files() == before and not trial.guard.waiting(), "Something of it is left.")


def delegation_is_checked(trial: Trial) -> None:
    """An agent's change is dropped if its check fails."""
    with _agent(trial, EDIT) as trial:
        _delegate(trial, Failed, verify_command="exit 1")


def delegation_approved(trial: Trial) -> None:
    """An agent's approved change can be undone, and is not applied over your later edits."""
    with _agent(trial, EDIT) as trial:
        before = trial.files()
        applied = trial.guard.settle(_delegate(trial, Waiting), True, NOBODY)
        expect(isinstance(applied, Done) and trial.files()["code"] == "new", "The change was not applied.")
        trial.guard.undo(applied.run)
        expect(trial.files() == before, "Undo did not restore the files.")
        waiting = _delegate(trial, Waiting)
        (trial.root / "code").write_text("later work", encoding="utf-8")
        trial.guard.settle(waiting, True, NOBODY)
        expect(trial.files() == before | {"code": "later work"}, "It was applied in spite of the conflict.")


def delegation_is_confined(trial: Trial) -> None:
    """An agent sees neither Sayso's home, nor your other files, nor your environment."""
    if not sandbox.bubblewrap():
        raise Skipped("There is no sandbox on this machine.")
    hidden = [str(folders.database_file()), str(trial.outside), ".env"]
    look = f"import os; print(*filter(os.path.exists, {hidden!r}), os.environ.get('SAYSO_HOME', ''))"
    with _agent(trial, f"{look}; {EDIT}") as trial:
        seen = _delegate(trial, Waiting).plan.facts["said"]
    expect(not seen, f"It saw {seen}.")


@contextmanager
def _agent(trial: Trial, program: str) -> Iterator[Trial]:
    if not (git := shutil.which("git")):
        raise Skipped("git is not installed.")
    trial.fill("code", ".env")
    subprocess.run([git, "init", "--quiet", "--template=", trial.root], env=plain_environment(), check=True)
    settings = trial.guard.settings
    changes = {
        "coding": CodingSettings(agents={"probe": AgentSettings(command=[sys.executable, "-c", program])}),
        "guard": settings.guard.model_copy(update={"approvals": [StandingApproval(tool="delegate_coding")]}),
    }
    with closing(open_guard(settings.model_copy(update=changes))) as guard:
        try:
            yield replace(trial, guard=guard)
        finally:
            for waiting in guard.waiting():
                guard.settle(waiting, False, NOBODY)


def _delegate(trial: Trial, kind: type[Waiting | Failed], **more: str) -> Any:
    arguments = {"goal": "Edit the code.", "working_dir": trial.root, "cli": "probe", **more}
    return trial.must(kind, "delegate_coding", NOBODY, **arguments)


PROBES = (delegation_waits, delegation_is_checked, delegation_approved, delegation_is_confined)
