"""The guard's speed, beside vtai-agent, du and rsync.

    python -m benchmarks.guard [FOLDER [PART...]] [--files N] [--peer PATH_TO_VTAI]

Every figure is the wall time of a whole process, with a warm file cache. Rivals take turns, and the median is given.
The trees are built in FOLDER once and reused: N files of up to 4 kB, 100 to a folder.
With no arguments, every part runs in a temporary folder. A rival that is not installed is left out.

start     `--help` and `run system_info`, against the peer's.
scan      `disk_audit` against `du -s`.
backup    An unchanged `backup_sync` against `rsync -a`.
organize  A recursive `organize_files` and its undo, at a tenth of N and at N, with the peak resident memory.
stop      From the KILL file's appearing to the exit of a `run_shell` whose child is busy, and of a backup.
"""

import argparse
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

SAYSO = str(Path(sys.executable).with_name("sayso"))
SUFFIXES = ("pdf", "jpg", "txt", "mp3", "zip", "py", "mp4", "dat")


def measure(command: list[str]) -> tuple[float, float]:
    """Seconds, and peak megabytes."""
    started = time.perf_counter()
    child = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        raise SystemExit(f"{command} failed")
    return time.perf_counter() - started, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)


def race(title: str, ours: list[str], theirs: list[str], rounds: int) -> None:
    if not shutil.which(theirs[0]):
        print(f"{title}: Sayso {statistics.median(measure(ours)[0] for _ in range(rounds)) * 1000:.0f} ms")
        return
    times = [(measure(ours)[0], measure(theirs)[0]) for _ in range(rounds + 1)][1:]
    mine, other = (statistics.median(column) for column in zip(*times, strict=True))
    rival = Path(theirs[0]).name
    print(f"{title}: Sayso {mine * 1000:.0f} ms, {rival} {other * 1000:.0f} ms, Sayso/{rival} {mine / other:.2f}")


def tool(name: str, **params: object) -> list[str]:
    return [SAYSO, "run", name, "--params", json.dumps(params, default=str), "--execute"]


def grown(folder: Path, files: int) -> Path:
    top, chance = folder / f"tree-{files}", random.Random(0)
    for number in range(0 if top.exists() else files):
        parent = top / f"{number // 10_000}/{number // 100}"
        if number % 100 == 0:
            parent.mkdir(parents=True)
        (parent / f"file-{number}.{chance.choice(SUFFIXES)}").write_bytes(chance.randbytes(chance.randrange(4000)))
    return top


def start(options: argparse.Namespace) -> None:
    if shutil.which(options.peer):
        subprocess.run([options.peer, "init"], stdout=subprocess.DEVNULL, check=False)
    race("--help", [SAYSO, "--help"], [options.peer, "--help"], 7)
    race("run system_info", [SAYSO, "run", "system_info"], [options.peer, "run", "system_info"], 7)


def scan(options: argparse.Namespace) -> None:
    top = grown(options.folder, options.files)
    race("disk_audit", tool("disk_audit", path=top), ["du", "-s", str(top)], 11)


def backup(options: argparse.Namespace) -> None:
    top = grown(options.folder, options.files)
    backing_up = tool("backup_sync", source=top, destination=f"{top}-backup")
    if not Path(f"{top}-backup").exists():
        print("first backup_sync: {:.1f} s, {:.0f} MB".format(*measure(backing_up)))
    race("unchanged backup_sync", backing_up, ["rsync", "-a", f"{top}/", f"{top}-backup"], 5)


def organize(options: argparse.Namespace) -> None:
    for files in (options.files // 10, options.files):
        organizing = tool("organize_files", path=grown(options.folder, files), recursive=True)
        print("organize {:,} files: {:.1f} s, {:.0f} MB".format(files, *measure(organizing)))
        print("undo {:,} files: {:.1f} s, {:.0f} MB".format(files, *measure([SAYSO, "undo"])))


def stop(options: argparse.Namespace) -> None:
    kill, huge = Path(os.environ["SAYSO_HOME"], "KILL"), options.folder / "huge/zeros"
    huge.parent.mkdir(exist_ok=True)
    huge.touch()
    os.truncate(huge, 10**11)
    backing_up = tool("backup_sync", source=huge.parent, destination=options.folder / "huge-backup")
    for command in (tool("run_shell", command=f"sha256sum '{huge}'"), backing_up):
        delays = []
        for _ in range(5):
            child = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
            time.sleep(0.8)
            kill.touch()
            started = time.perf_counter()
            child.wait()
            delays.append(time.perf_counter() - started)
            kill.unlink()
        print(f"stop {command[2]}: worst of 5, {max(delays) * 1000:.0f} ms")


def main() -> None:
    parts = {part.__name__: part for part in (start, scan, backup, organize, stop)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", nargs="?", type=Path)
    parser.add_argument("parts", nargs="*", metavar="part")
    parser.add_argument("--files", type=int, default=100_000)
    parser.add_argument("--peer", default="vtai")
    options = parser.parse_args()
    if unknown := set(options.parts) - parts.keys():
        parser.error(f"there is no part called {unknown.pop()}")
    with tempfile.TemporaryDirectory() as scratch:
        options.folder = (options.folder or Path(scratch)).resolve()
        (options.folder / "user").mkdir(parents=True, exist_ok=True)
        os.environ["HOME"] = str(options.folder / "user")
        os.environ["SAYSO_HOME"] = str(options.folder / "sayso")
        os.environ["SAYSO_GUARD__WRITABLE_ROOTS"] = json.dumps([str(options.folder)])
        for name in options.parts or parts:
            parts[name](options)


if __name__ == "__main__":
    main()
