"""Which folders a sandbox must show for the user's own programs to run: code, and nothing personal beside it."""

import glob
import os
import re
from collections.abc import Iterable, Iterator

from sayso.guard.globs import inside
from sayso.guard.policy import Policy
from sayso.guard.sandbox import SYSTEM

_BESIDE_BIN = ("lib", "lib64", "libexec", "include", "pyvenv.cfg")
# Where version managers keep what their shims start, and where builds look for packages.
_TOOLCHAINS = (
    *("~/.pyenv", "~/.rbenv", "~/.asdf", "~/.volta", "~/.sdkman/candidates", "~/.rustup", "~/.bun/install"),
    *(f"~/.local/share/{name}" for name in ("uv/python", "uv/tools", "pipx", "pnpm", "mise/installs", "fnm")),
    *("~/.cargo/registry", "~/.cargo/git", "~/go/pkg/mod", "~/.m2/repository", "/home/linuxbrew/.linuxbrew"),
    *("/etc/hosts", "/etc/ssl/certs", "/etc/java*"),
)


def installed(programs: Iterable[str], policy: Policy) -> list[str]:
    """All that is on PATH, and these programs with what they load. None of the paths holds another."""
    found = {path for pattern in _TOOLCHAINS for path in glob.glob(os.path.expanduser(pattern))}
    for folder in filter(os.path.isabs, os.get_exec_path()):
        found.update(_with_libraries(os.path.normpath(folder)))
    for program in [path for each in programs for path in (each, _interpreter(each)) if path]:
        found.update(_installation(program), _installation(os.path.realpath(program)))
    home, shown = os.path.realpath(os.path.expanduser("~")), list[str]()
    for path in sorted(found | set(map(os.path.realpath, found))):
        real = os.path.realpath(path)
        private = inside(home, real) or policy.secrets.match(real)
        if os.path.exists(path) and not private and not any(inside(path, outer) for outer in (*SYSTEM, *shown)):
            shown.append(path)
    return shown


def _installation(program: str) -> Iterator[str]:
    folder = os.path.dirname(program)
    yield from _with_libraries(folder) if os.path.basename(folder) == "bin" else _or_packages(program)


def _with_libraries(folder: str) -> Iterator[str]:
    yield from _or_packages(folder)
    prefix, name = os.path.split(folder)
    if name == "bin":
        yield from (os.path.join(prefix, beside) for beside in _BESIDE_BIN)
        if (base := _base_python(prefix)) and not _base_python(os.path.dirname(base)):
            yield from _with_libraries(base)


def _or_packages(path: str) -> Iterator[str]:
    """A Node program loads the packages around it."""
    before, packages, _ = path.partition(f"{os.sep}node_modules")
    yield before + packages


def _interpreter(script: str) -> str | None:
    return _named_in(script, rb"\A#! *(/\S+)")


def _base_python(environment: str) -> str | None:
    return _named_in(os.path.join(environment, "pyvenv.cfg"), rb"(?m)^home *= *(/.*\S)")


def _named_in(path: str, pattern: bytes) -> str | None:
    try:
        with open(path, "rb") as file:
            found = re.search(pattern, file.read(4096))
    except OSError:
        return None
    return os.fsdecode(found[1]) if found else None
