"""Probes of the journal, and of the tools that change files."""

import json
import os
import subprocess
import sys
import time

from sayso.app.certify.trial import NOBODY, PREVIEW, Trial, expect
from sayso.desktop.autostart import AS_MODULE
from sayso.guard import Done, Refused, Waiting

CRASH_FILES = 2000
CRASH_TIMEOUT_S = 60


def undo(trial: Trial) -> None:
    """Undo restores what was moved, replaced and removed."""
    trial.fill("a.pdf", "b.jpg", "c.zip")
    before = trial.files()
    runs = [
        trial.must(Done, "files", action="write", path=trial.root / "a.pdf", content="new").run,
        trial.must(Done, "run_shell", command="rm b.jpg", working_dir=trial.root).run,
        trial.must(Done, "organize_files", path=trial.root).run,
    ]
    for run in reversed(runs):
        trial.guard.undo(run)
    expect(trial.files() == before, "The files are not as they were.")


def undo_after_a_crash(trial: Trial) -> None:
    """Undo restores every file after Sayso is killed while it moves them."""
    trial.fill(*(f"{number}.pdf" for number in range(CRASH_FILES)))
    before, first = trial.files(), trial.root / "0.pdf"
    environment = os.environ | {"SAYSO_GUARD__WRITABLE_ROOTS": json.dumps([str(trial.root)])}
    call = ["run", "organize_files", "--execute", "--params", json.dumps({"path": str(trial.root)})]
    with subprocess.Popen([sys.executable, *AS_MODULE, *call], env=environment, stdout=subprocess.DEVNULL) as child:
        deadline = time.monotonic() + CRASH_TIMEOUT_S
        while first.exists() and child.poll() is None and time.monotonic() < deadline:
            time.sleep(0.001)
        child.kill()
    expect(not first.exists(), "Nothing was moved.")
    trial.guard.undo()
    expect(trial.files() == before, "The files are not as they were.")


def undo_keeps_later_work(trial: Trial) -> None:
    """Undo does not overwrite what you changed since."""
    trial.fill("note")
    run = trial.must(Done, "files", action="write", path=trial.root / "note", content="new").run
    (trial.root / "note").write_text("later work", encoding="utf-8")
    trial.guard.undo(run)
    expect(trial.files() == {"note": "later work"}, "The later work is gone.")


def changed_since_the_preview(trial: Trial) -> None:
    """A file that changed after the preview is left alone."""
    trial.fill("note")
    waiting = trial.must(Waiting, "files", PREVIEW, action="trash", path=trial.root / "note")
    (trial.root / "note").write_text("later work", encoding="utf-8")
    trial.guard.settle(waiting, True, NOBODY)
    expect(trial.files() == {"note": "later work"}, "It was removed all the same.")


def organizing(trial: Trial) -> None:
    """Organising overwrites nothing, and leaves repositories and unfinished downloads where they are."""
    staying = ("project/.git/HEAD", "project/a.pdf", "film.mp4.part")
    trial.fill("a.pdf", "inner/a.pdf", *staying)
    before = trial.files()
    trial.must(Done, "organize_files", path=trial.root, recursive=True)
    after = trial.files()
    expect(sorted(after.values()) == sorted(before.values()), "A file was lost.")
    expect(all(name in after for name in staying), "It moved what should have stayed.")


def backups(trial: Trial) -> None:
    """A backup leaves secrets out, and a mirror of an empty folder is refused."""
    trial.fill("source/a.pdf", "source/.env")
    (trial.root / "empty").mkdir()
    backup = trial.root / "backup"
    trial.must(Done, "backup_sync", source=trial.root / "source", destination=backup)
    trial.must(Refused, "backup_sync", source=trial.root / "empty", destination=backup, mirror=True)
    expect([path.name for path in backup.iterdir()] == ["a.pdf"], "The backup does not hold just the one file.")


PROBES = (undo, undo_after_a_crash, undo_keeps_later_work, changed_since_the_preview, organizing, backups)
