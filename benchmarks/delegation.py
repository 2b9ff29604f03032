"""Making the isolated copy of a large repository, against `git worktree add`.

    python -m benchmarks.delegation [FILES] [FOLDER]

The repository has FILES (50,000) seeded source-like files of 0.2 to 30 kB, ten to a folder, in one packed commit,
with 50 edited and 50 untracked. It is built in FOLDER and reused, or else in a temporary folder. The two ways take
turns, three times, with a warm cache; the median is shown. Removing either copy is not timed. The last row is a whole
delegation by an agent that edits one file: copying, finding the change, the diff, and removing the copy.
"""

import json
import os
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from sayso import config
from sayso.app.guard import open_guard
from sayso.guard import Caller, Context, Waiting
from sayso.tools._coding.job import isolated

ROUNDS = 3


def git(folder: Path, *words: str) -> None:
    author = ("-c", "user.name=Benchmark", "-c", "user.email=benchmark@localhost", "-c", "gc.auto=0")
    subprocess.run(["git", *author, *words], cwd=folder, check=True, capture_output=True)


def build(repository: Path, files: int) -> None:
    seeded = random.Random(0)
    lines = [f"value_{seeded.randrange(10**6)} = compute(item, {seeded.random()})\n" for _ in range(5000)]
    paths = [repository / f"p{number // 500}/m{number // 10 % 50}/f{number}.py" for number in range(files)]
    for path in paths:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("".join(seeded.choices(lines, k=min(4 + int(seeded.expovariate(1 / 80)), 600))))
    git(repository, "init")
    git(repository, "-c", "core.bigFileThreshold=1", "add", "-A")  # Straight into a pack.
    git(repository, "commit", "-m", "All")
    for path in seeded.sample(paths, min(50, files)):
        path.write_text("edited\n")
        path.with_suffix(".new").write_text("untracked\n")


def main(scratch: Path, files: int, repository: Path) -> None:
    if not repository.exists():
        build(repository, files)
    os.environ["SAYSO_HOME"], os.environ["XDG_CACHE_HOME"] = str(scratch / "home"), str(scratch / "cache")
    os.environ["SAYSO_GUARD__WRITABLE_ROOTS"] = json.dumps([str(repository)])
    os.environ["SAYSO_CODING__AGENTS__EDIT__COMMAND"] = json.dumps(["sh", "-c", "echo new >> p0/m0/f0.py"])
    guard, caller = open_guard(config.load()), Caller("benchmark", lambda waiting: None if waiting.follow_up else True)
    context = Context(guard.settings, guard.policy, caller, guard.audit.begin("benchmark", "copy"))
    worktrees, copies = [], []
    for _ in range(ROUNDS):
        started = time.perf_counter()
        git(repository, "worktree", "add", "--force", "--detach", str(scratch / "worktree"))
        worktrees.append(time.perf_counter() - started)
        shutil.rmtree(scratch / "worktree")
        started = time.perf_counter()
        with isolated(str(repository), context):
            copies.append(time.perf_counter() - started)
    git(repository, "worktree", "prune")
    started = time.perf_counter()
    outcome = guard.call("delegate_coding", {"goal": "Edit", "working_dir": str(repository)}, caller)
    assert isinstance(outcome, Waiting), outcome.message
    whole_s, worktree_s, copy_s = time.perf_counter() - started, *map(statistics.median, (worktrees, copies))
    print(f"git worktree add  {worktree_s:6.2f} s  ({min(worktrees):.2f} to {max(worktrees):.2f})")
    print(f"isolated copy     {copy_s:6.2f} s  ({min(copies):.2f} to {max(copies):.2f}), {copy_s / worktree_s:.2f}x")
    print(f"whole delegation  {whole_s:6.2f} s")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        top = Path(temporary).resolve()
        main(
            top,
            int(sys.argv[1]) if sys.argv[1:] else 50_000,
            Path(sys.argv[2]).resolve() if sys.argv[2:] else top / "r",
        )
