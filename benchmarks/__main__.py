"""Runs benchmarks, each in a process of its own.

python -m benchmarks                      the headline: the voice loop beside Pipecat
python -m benchmarks NAME... [OPTION...]  those, each with the options; `NAME --help` gives its method
python -m benchmarks all                  every one, with its defaults
python -m benchmarks --list               this list
"""

import ast
import subprocess
import sys
from itertools import takewhile
from pathlib import Path

HEADLINE = "voice"
HERE = Path(__file__).parent
PROGRAMS = {path.stem: path for path in HERE.glob("[a-z]*.py")}
PROGRAMS |= {path.parent.name: path for path in HERE.glob("[a-z]*/__main__.py")}
METHODS = {name: ast.get_docstring(ast.parse(PROGRAMS[name].read_bytes())) or name for name in sorted(PROGRAMS)}


def run(name: str, options: list[str]) -> int:
    print(f"== {name}", flush=True)
    if options in (["-h"], ["--help"]) and b"argparse" not in PROGRAMS[name].read_bytes():
        print(METHODS[name])
        return 0
    # Not `call`, which on Ctrl-C would kill it before it had cleared up.
    return subprocess.Popen([sys.executable, "-m", f"benchmarks.{name}", *options]).wait()


def main(words: list[str]) -> None:
    match words:
        case ["--list" | "--help" | "-h"]:
            print(__doc__, *(f"{name:15} {method.splitlines()[0]}" for name, method in METHODS.items()), sep="\n")
            return
        case ["all"]:
            words = list(METHODS)
        case [name, *_] if name not in METHODS and not name.startswith("-"):
            raise SystemExit(f"There is no benchmark called {name}. `python -m benchmarks --list` names them.")
    names = list(takewhile(METHODS.__contains__, words))
    if failed := [name for name in names or [HEADLINE] if run(name, words[len(names) :])]:
        raise SystemExit(f"Failed: {', '.join(failed)}")


if __name__ == "__main__":
    main(sys.argv[1:])
