"""Running a program where it sees only the system's programs and the paths that it is given (bubblewrap, on Linux)."""

import os
import shutil
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

from sayso.guard.context import Context
from sayso.guard.globs import inside
from sayso.guard.walking import walk

# Folders that only an administrator can write to. PATH is not trusted: it may hold a download.
TRUSTED_PATH = os.pathsep.join(
    [os.path.expandvars(r"%SystemRoot%\System32"), os.path.expandvars(r"%ProgramFiles%\Git\usr\bin")]
    if sys.platform == "win32"
    else ["/usr/bin", "/bin", "/usr/local/bin", "/opt/homebrew/bin", "/run/current-system/sw/bin"]
)
SYSTEM = ("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/nix/store", "/run/current-system")
_ETC = ("alternatives", "ld.so.cache", "passwd", "group", "nsswitch.conf", "localtime", "os-release", "fonts")
_NETWORK = ("resolv.conf", "hosts", "ssl/certs", "ssl/openssl.cnf", "pki/tls/certs", "pki/ca-trust", "ca-certificates")
_ISOLATION = ("--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL")


@dataclass(frozen=True)
class StandIn:
    """A folder that the program finds at another path. It is not searched for secrets."""

    source: str
    target: str
    writable: bool = False


@dataclass(frozen=True)
class Sandbox:
    """Resolved paths. A protected file under them cannot be opened, and a protected folder looks empty."""

    read: Sequence[str] = ()
    write: Sequence[str] = ()
    # Read-only, and not searched for secrets: for installed programs, or a program that can only list names.
    unsearched: Sequence[str] = ()
    network: bool = False
    devices: bool = True  # /dev/null, terminals and the like, which take a quarter of a sandbox's time to set up.
    stand_ins: Sequence[StandIn] = ()


@cache
def bubblewrap() -> str | None:
    """Its path, if it works here: some systems install it and forbid the namespaces that it needs."""
    program = shutil.which("bwrap", path=TRUSTED_PATH) if sys.platform == "linux" else None
    if program is None:
        return None
    probe = [program, *_ISOLATION, "--ro-bind", "/", "/", "--proc", "/proc", "--dev", "/dev", program, "--version"]
    return program if subprocess.run(probe, capture_output=True, check=False).returncode == 0 else None


def wrap(command: Sequence[str], sandbox: Sandbox, folder: str | None, context: Context) -> list[str]:
    """The command as it is, where there is no sandbox."""
    if (program := bubblewrap()) is None:
        return list(command)
    words = [program, *_ISOLATION, *(["--share-net"] if sandbox.network else []), "--tmpfs", "/tmp"]
    for path in (*SYSTEM, *(f"/etc/{name}" for name in _ETC + _NETWORK * sandbox.network)):
        words += _system_mount(path)
    mounts = dict.fromkeys([*sandbox.read, *sandbox.unsearched], "--ro-bind") | dict.fromkeys(sandbox.write, "--bind")
    mounts |= {each.target: "--bind" if each.writable else "--ro-bind" for each in sandbox.stand_ins}
    sources = {each.target: each.source for each in sandbox.stand_ins}
    if folder and not any(inside(folder, path) for path in mounts):
        words += ["--dir", folder]
    if "/" in mounts:
        words += [mounts["/"], "/", "/"]
    words += ["--proc", "/proc", "--dev" if sandbox.devices else "--tmpfs", "/dev"]
    for path in sorted(mounts.keys() - {"/"}):  # Outer folders first, so that an inner one has the last word.
        words += [mounts[path], sources.get(path, path), path]
    for path in _start_up_files(sandbox, context):
        words += ["--ro-bind", path, path]
    for path in _secrets(sandbox, context):
        words += ["--tmpfs", path, "--remount-ro", path] if os.path.isdir(path) else ["--ro-bind", os.devnull, path]
    return [*words, "--chdir", folder or "/", "--", *command]


def _system_mount(path: str) -> list[str]:
    """Each mount takes time, and most systems' /bin and /lib are only links into /usr."""
    if os.path.islink(path) and (target := os.readlink(path)).startswith(("usr/", "/usr/")):
        return ["--symlink", target, path]
    return ["--ro-bind-try", path, path]


def _start_up_files(sandbox: Sandbox, context: Context) -> list[str]:
    found = [place for place in context.policy.start_up.places if any(inside(place, top) for top in sandbox.write)]
    for top in sandbox.write:
        for entry in walk(top, lambda folder: not context.policy.protects(folder)):
            context.check()
            if entry.path.endswith(("/.git/hooks", "/.git/config")):
                found.append(entry.path)
    return [path for path in found if _is_real(path)]


def _secrets(sandbox: Sandbox, context: Context) -> list[str]:
    searched = {*sandbox.read, *sandbox.write}
    shown = [*searched, *sandbox.unsearched]
    found = {place for place in context.policy.secrets.places if any(inside(place, top) for top in shown)} - {*shown}
    for top in searched:
        found.update(context.policy.secrets_under(top, context.check))
    outermost: list[str] = []
    for path in sorted(found, key=lambda path: path.split(os.sep)):
        if _is_real(path) and not inside(path, "/proc") and not (outermost and inside(path, outermost[-1])):
            outermost.append(path)
    return outermost


def _is_real(path: str) -> bool:
    return os.path.realpath(path) == path and os.path.exists(path)
