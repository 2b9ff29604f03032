"""How long file_search and document_qa take, and how much memory they use.

    python -m benchmarks.lookups FOLDER documents [--pages N]
    python -m benchmarks.lookups FOLDER files [--files N] [--per-folder N]

Times are for a whole `sayso run`, with a warm file cache; memory is the peak of its largest process. The first question
is asked in a new Sayso home. Later ones differ from it, and their median is given. Inputs are built in FOLDER once.

documents  A PDF of N pages, each with 450 words drawn from a Zipf vocabulary. Five pages hold a planted fact, which
           must come first. The pages are the same at every run.
files      N empty files. Each query must find its one file; `find -iname` is timed beside it.
"""

import argparse
import json
import os
import random
import statistics
import subprocess
import tempfile
import time
from itertools import accumulate
from pathlib import Path
from typing import Any

from benchmarks.guard import SAYSO, measure
from tests.support.documents import write_pdf

THINGS = ("turbine", "gasket", "lantern", "compass", "bellows")


def ask(folder: Path, tool: str, questions: list[dict[str, str]]) -> list[Any]:
    """Prints the times, and returns the results."""
    with tempfile.TemporaryDirectory(dir=folder) as home:
        os.environ["SAYSO_HOME"] = home
        commands = [[SAYSO, "run", tool, "--json", "--params", json.dumps(question)] for question in questions]
        first, *later = map(measure, commands)
        kept = sum(file.stat().st_size for file in Path(home).rglob("*") if file.is_file()) / 1e6
        results = [json.loads(subprocess.check_output(command))["result"] for command in commands]
    print(f"first {first[0]:.2f} s, {first[1]:.0f} MB; {kept:.0f} MB kept on disk")
    print(f"later {statistics.median(s for s, _ in later):.2f} s, {max(mb for _, mb in later):.0f} MB")
    return results


def documents(folder: Path, count: int) -> None:
    planted = {count * (at + 1) // 6: thing for at, thing in enumerate(THINGS)}
    if not (path := folder / f"manual-{count}.pdf").exists():
        chance = random.Random(1)
        vocabulary = ["".join(chance.choices("etaoinshrdlucm", k=chance.randint(2, 9))) for _ in range(30_000)]
        vocabulary[200:202] = "service", "interval"
        weights = list(accumulate(1 / rank for rank in range(1, len(vocabulary) + 1)))
        pages = [
            ". ".join(" ".join(chance.choices(vocabulary, cum_weights=weights, k=15)) for _ in range(30))
            + (f". The service interval of the {planted[page]} is {page} days." if page in planted else "")
            for page in range(1, count + 1)
        ]
        write_pdf(path, pages)
        print("Run again for the memory figures: a child's peak starts from that of the process that built the PDF.")
    questions = [{"path": str(path), "question": f"What is the {thing}'s service interval?"} for thing in THINGS]
    pages_found = [result["passages"][0]["page"] for result in ask(folder, "document_qa", questions)]
    print(f"right page first: {sum(a == b for a, b in zip(pages_found, planted, strict=True))} of {len(planted)}")


def files(folder: Path, count: int, per_folder: int) -> None:
    tree = folder / f"tree-{count}-{per_folder}"
    for leaf in range(count // per_folder):
        inner = tree / str(leaf // 100) / str(leaf % 100)
        last = inner / f"{THINGS[leaf % 5]} report {(leaf + 1) * per_folder - 1:07}.pdf"
        if not last.exists():
            inner.mkdir(parents=True, exist_ok=True)
            for number in range(leaf * per_folder, (leaf + 1) * per_folder):
                os.close(os.open(f"{inner}/{THINGS[leaf % 5]} report {number:07}.pdf", os.O_CREAT))
    time.sleep(2)  # Folders that have just changed are not kept.
    questions = [{"path": str(tree), "query": f"report {count * at // 6:07}"} for at in range(1, 6)]
    print("one file found:", sum(len(result["hits"]) == 1 for result in ask(folder, "file_search", questions)), "of 5")
    print(f"find {measure(['find', str(tree), '-iname', '*report*0000007*'])[0]:.2f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("part", choices=["documents", "files"])
    parser.add_argument("--pages", type=int, default=1000)
    parser.add_argument("--files", type=int, default=1_000_000)
    parser.add_argument("--per-folder", type=int, default=20)
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    if options.part == "documents":
        documents(options.folder.resolve(), options.pages)
    else:
        files(options.folder.resolve(), options.files, options.per_folder)


if __name__ == "__main__":
    main()
