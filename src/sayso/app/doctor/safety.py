"""Whether the guard has what it needs."""

import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from sayso.app.doctor.findings import Finding
from sayso.app.guard import open_guard
from sayso.config import Settings
from sayso.core import folders
from sayso.core.errors import Denied
from sayso.guard import sandbox as sandboxing
from sayso.guard import stopping
from sayso.guard.outcomes import plural
from sayso.guard.policy import Policy
from sayso.store.database import connect
from sayso.tools import Catalogue


def database(_: Settings) -> Iterator[Finding]:
    connect().close()
    path = folders.database_file()
    if os.name == "posix" and path.stat().st_mode & 0o077:
        yield Finding("database", "fail", f"Other users may read {path}.", f"Run `chmod 600 '{path}'`.")
    else:
        yield Finding("database", "ok", f"{path} opens.")


def roots(settings: Settings) -> Iterator[Finding]:
    policy, usable = Policy(settings.guard), []
    chosen = "writable_roots" in settings.guard.model_fields_set
    for root in map(Path, policy.roots):
        try:
            policy.writable(root)
        except Denied as denial:
            yield Finding("roots", "fail", str(denial), "Take it out of guard.writable_roots.")
            continue
        if not root.exists():
            if chosen:
                yield Finding("roots", "warn", f"{root} does not exist.", "Create it, or connect its drive.")
        elif not (root.is_dir() and os.access(root, os.W_OK)):
            fix = "Change its permissions, or take it out of guard.writable_roots."
            yield Finding("roots", "fail", f"{root} is not a folder that you can write to.", fix)
        elif Path.home().resolve().is_relative_to(root):
            fix = "Name narrower folders in guard.writable_roots."
            yield Finding("roots", "warn", f"{root} takes in your whole home folder.", fix)
        else:
            usable.append(str(root))
    if usable:
        yield Finding("roots", "ok", f"Tools may change files in {', '.join(usable)}.")
    elif not any(Path(root).exists() for root in policy.roots):
        yield Finding(
            "roots", "warn", "There is no folder in which tools may change files.", "Set guard.writable_roots."
        )


def sandbox(settings: Settings) -> Iterator[Finding]:
    if sandboxing.bubblewrap():
        yield Finding("sandbox", "ok", "Commands run inside bubblewrap.")
        return
    if sys.platform != "linux":
        fix = "There is none for this system. Leave guard.programs empty."
    elif shutil.which("bwrap", path=sandboxing.TRUSTED_PATH):
        fix = "bubblewrap is installed but may not make user namespaces. On Ubuntu, give it an AppArmor profile."
    else:
        fix = "Install the bubblewrap package."
    if settings.guard.programs:
        yield Finding("sandbox", "fail", "There is no sandbox, so guard.programs cannot run.", fix)
    else:
        yield Finding("sandbox", "warn", "There is no sandbox, so run_shell has only its argument rules.", fix)


def approvals(settings: Settings) -> Iterator[Finding]:
    if stopping.kill_file().exists():
        yield Finding("approvals", "warn", "The KILL file stops every tool.", "Run `sayso stop --clear`.")
    for rule in settings.guard.approvals:
        if rule.tool not in Catalogue() and "__" not in rule.tool:
            detail = f"guard.approvals names {rule.tool}, which is no tool."
            yield Finding("approvals", "warn", detail, "Use a name from `sayso tools`.")
    with closing(open_guard(settings)) as guard:
        waiting = len(guard.waiting())
    if waiting:
        yield Finding("approvals", "warn", f"Waiting for you: {plural(waiting, 'plan')}.", "See `sayso approve`.")
    else:
        yield Finding("approvals", "ok", "Nothing waits.")
