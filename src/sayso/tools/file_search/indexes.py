"""The system's own index of names: Everything, Spotlight or plocate. It may be stale, so what it says is checked."""

import csv
import os
import re
import shutil
import sys

from sayso.core.errors import SaysoError
from sayso.guard import Context
from sayso.guard.children import run_child
from sayso.guard.globs import inside
from sayso.tools._names import Query, fold, is_skipped

SYSTEM = sys.platform
TIMEOUT_S = 2
MAX_PATHS = 2000
MAX_OUTPUT = 1_000_000


def indexed(query: Query, folder: str, context: Context) -> list[str]:
    # Only letters and digits go to the index, so nothing in a query can be a switch or an operator.
    if not (words := re.findall(r"[^\W_]+", " ".join(query.parts))):
        return []
    try:
        paths = _ask(words, folder, context)
    except (SaysoError, OSError):
        context.check()
        return []
    return [path for path in paths if query.any_in(fold(os.path.basename(path))) and _shown(path, folder, context)]


def _ask(words: list[str], folder: str, context: Context) -> list[str]:
    def output(name: str, *arguments: str) -> str:
        """The exit status says little: no match is a failure for plocate."""
        if not (program := shutil.which(name)):
            return ""
        return run_child([program, *arguments], context, timeout_s=TIMEOUT_S, max_output=MAX_OUTPUT).stdout

    match SYSTEM:
        case "win32":
            switches = ("-n", str(MAX_PATHS), "-csv", "-no-header", "-cp", "65001", "-path", folder)
            lines = output("es.exe", *switches, "-search*", *words).splitlines()
            return [row[0] for row in csv.reader(lines) if row]
        case "darwin":
            return output("mdfind", "-onlyin", folder, "-name", max(words, key=len)).splitlines()
    under = re.sub(r"[*?\[\]\\]", "?", os.path.join(folder, "")) + "*"
    # Left to itself, plocate gives up before the user's own databases if the system's is missing.
    databases = ("-d", own) if (own := os.environ.get("LOCATE_PATH")) else ()
    return output("plocate", *databases, "-i", "-0", "-l", str(MAX_PATHS), under, *words).split("\0")


def _shown(path: str, folder: str, context: Context) -> bool:
    """Whether a walk would reach it."""
    parent = os.path.dirname(path)
    return (
        inside(parent, folder)
        and not any(map(is_skipped, parent[len(folder) :].split(os.sep)))
        and not context.policy.secrets.match(path)
        and os.path.lexists(path)
        and os.path.realpath(parent) == parent
    )
