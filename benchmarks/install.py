"""The default install: whether it runs the main job, and how large it then is.

    python -m benchmarks.install [--python 3.14] [--git] [--resolve]

`uv tool install` puts a wheel built from this checkout, or with --git its last commit, into an empty home. There
`sayso say` speaks a question, and `sayso talk --input --output` answers it, with the default models, which it has to
download. The size is `du -sm` of the environment: disk blocks, without Python itself or the models, and after the
job with the bytecode of what it imported. --resolve only asks whether each system can install from wheels alone.
"""

import argparse
import json
import os
import subprocess
import tempfile
import time
from pathlib import Path

CHECKOUT = Path(__file__).parents[1]
QUESTION = "Tell me something about the sea."
LIMIT_MB = 500
PYTHONS = ("3.11", "3.12", "3.13", "3.14")
SYSTEMS = ("x86_64-manylinux_2_28", "aarch64-manylinux_2_28", "aarch64-apple-darwin", "x86_64-pc-windows-msvc")
NOT_A_NEW_USERS = ("SAYSO_", "XDG_", "PYTHON", "VIRTUAL_ENV", "HF_HOME", "UV_TOOL", "UV_CACHE")


def size_mb(folder: Path) -> int:
    return int(subprocess.check_output(["du", "-sm", folder]).split()[0])


def install_and_talk(home: Path, python: str, git: bool) -> int:
    variables = {name: value for name, value in os.environ.items() if not name.startswith(NOT_A_NEW_USERS)}

    def timed(step: str, *command: str | Path) -> str:
        start = time.perf_counter()
        printed = subprocess.check_output(command, cwd=home, env=variables | {"HOME": str(home)}, text=True)
        print(f"{step}: {time.perf_counter() - start:.0f} s")
        return printed

    if not git:
        subprocess.run(["uv", "build", "--quiet", "--wheel", "--out-dir", home, CHECKOUT], check=True)
    source = f"git+{CHECKOUT.as_uri()}" if git else next(home.glob("*.whl"))
    timed("Install", "uv", "tool", "install", "--quiet", "--python", python, source)
    environment, sayso = home / ".local/share/uv/tools/sayso", home / ".local/bin/sayso"
    print(f"As installed: {size_mb(environment)} MB in {len(list(environment.rglob('*.dist-info')))} packages")

    timed("First say", sayso, "say", QUESTION, "-o", "question.wav")
    printed = timed("First talk", sayso, "talk", "--input", "question.wav", "--output", "answer.wav", "--json")
    [reply] = [event for event in map(json.loads, printed.splitlines()) if event["event"] == "reply"]
    print(f"It answered: {reply['text']}")
    print(f"Models: {size_mb(home / '.cache/huggingface')} MB, and {size_mb(home / '.cache/sayso')} MB converted")
    return size_mb(environment)


def resolves(system: str, python: str) -> bool:
    command = ["uv", "pip", "compile", "--quiet", "--only-binary", ":all:", CHECKOUT / "pyproject.toml"]
    target = ["--python-platform", system, "--python-version", python]
    variables = os.environ | {"MACOSX_DEPLOYMENT_TARGET": "14"}
    return subprocess.run([*command, *target], env=variables, stdout=subprocess.DEVNULL).returncode == 0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--python", default=PYTHONS[0])
    parser.add_argument("--git", action="store_true")
    parser.add_argument("--resolve", action="store_true")
    options = parser.parse_args()
    if options.resolve:
        for system in SYSTEMS:
            print(system, *(f"{python}: {'yes' if resolves(system, python) else 'NO'}" for python in PYTHONS), sep="  ")
        return
    with tempfile.TemporaryDirectory() as home:
        size = install_and_talk(Path(home), options.python, options.git)
    print(f"After the main job: {size} MB, where the limit is {LIMIT_MB}")
    raise SystemExit(size >= LIMIT_MB)


if __name__ == "__main__":
    main()
