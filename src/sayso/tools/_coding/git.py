"""What delegation asks of git. It only reads the user's repository, and never opens one that an agent has touched."""

import os
import shutil
import tempfile
from collections.abc import Iterable, Sequence

from sayso.core.errors import SaysoError
from sayso.engines.coding_agents import locate
from sayso.guard import Context
from sayso.guard.children import plain_environment, run_child

TIMEOUT_S = 300
MAX_COMMITS = 20_000
# Where the sandbox shows the user's objects, since the copy itself hides their usual place.
BORROWED = ".git/borrowed"
_AUTHOR = "[user]\n\tname = Sayso\n\temail = sayso@localhost\n[core]\n\thooksPath = .git/no-hooks\n"


def top_of(folder: str) -> str | None:
    while not os.path.exists(os.path.join(folder, ".git")):
        if folder == (folder := os.path.dirname(folder)):
            return None
    return folder


class Git:
    def __init__(self, folder: str, context: Context) -> None:
        self._folder, self._context = folder, context

    def __call__(self, *words: str, given: Iterable[str] = (), fine: Sequence[int] = (0,)) -> str:
        """`given` are paths for standard input."""
        if (program := locate("git")) is None:
            raise SaysoError("Delegating needs git. Install it.")
        environment = plain_environment() | {"GIT_OPTIONAL_LOCKS": "0"}
        if settings := os.environ.get("XDG_CONFIG_HOME"):
            environment["XDG_CONFIG_HOME"] = settings
        with tempfile.TemporaryFile() as stdin, tempfile.TemporaryFile() as stdout:
            stdin.writelines(os.fsencode(path) + b"\0" for path in given)
            stdin.seek(0)
            finished = run_child(
                [program, "-c", "core.fsmonitor=false", "-c", "core.quotePath=false", *words],
                self._context,
                folder=self._folder,
                environment=environment,
                timeout_s=TIMEOUT_S,
                stdin=stdin,
                stdout=stdout,
            )
            if finished.status not in fine:
                raise SaysoError(f"git failed in {self._folder}: {finished.stderr.strip()}")
            stdout.seek(0)
            return stdout.read().decode("utf-8", "surrogateescape")

    def ignored(self) -> set[str]:
        """Relative paths. An ignored folder stands for all that it holds."""
        listed = self("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
        return {path.rstrip("/") for path in listed.split("\0") if path}

    def would_ignore(self, paths: Sequence[str], tree: str) -> set[str]:
        """By the user's rules and the .gitignore files in `tree`."""
        own = self("rev-parse", "--absolute-git-dir").rstrip("\n")
        check = ("--git-dir", own, "--work-tree", tree, "check-ignore", "--no-index", "-z", "--stdin")
        listed = Git(tree, self._context)(*check, given=(f"./{path}" for path in paths), fine=(0, 1))
        return {path.removeprefix("./") for path in listed.split("\0") if path}

    def ever_committed(self) -> set[str] | None:
        """Relative paths, from every branch and stash. None if the history is too long to look through."""
        everything = ("--all", "--reflog", f"--max-count={MAX_COMMITS + 1}")
        if int(self("rev-list", "--count", *everything)) > MAX_COMMITS:
            return None
        added = ("--root", "--no-renames", "--diff-filter=A", "--name-only", "-z", "--format=", "--no-show-signature")
        return set(self("log", *everything, *added).split("\0")) - {""}

    def lend_history(self, copy: str, withheld: Sequence[str], searched: bool, sandboxed: bool) -> str | None:
        """Makes `copy` a repository of its own, at the same commit. Returns the folder to show at BORROWED.

        A history that could give away `withheld` files, or was not `searched` for them, gives way to one commit.
        """
        in_copy, own = Git(copy, self._context), os.path.join(copy, ".git")
        kind, common = self("rev-parse", "--show-object-format", "--git-common-dir").splitlines()
        common = os.path.realpath(os.path.join(self._folder, common))
        objects, alternates = os.path.join(common, "objects"), os.path.join("objects", "info", "alternates")
        in_copy("init", "--quiet", "--template=", f"--object-format={kind}")
        _append(own, "config", _AUTHOR)
        if not (head := self("rev-parse", "--quiet", "--verify", "HEAD", fine=(0, 1)).strip()):
            return None
        _append(own, alternates, f"{objects}\n")
        in_copy("read-tree", head)
        if withheld or not searched or os.path.exists(os.path.join(common, alternates)):
            remove = ("rm", "-rfq", "--cached", "--ignore-unmatch", "--pathspec-from-file=-", "--pathspec-file-nul")
            in_copy("--literal-pathspecs", *remove, given=withheld or [".git"])
            commit = in_copy("commit-tree", "--no-gpg-sign", "-m", "Start", in_copy("write-tree").strip())
            in_copy("update-ref", "HEAD", commit.strip())
            in_copy("repack", "-aq", "--window=0")
            os.remove(os.path.join(own, alternates))
            return None
        refs = self("for-each-ref", "--format=%(objectname) %(refname)", "refs/heads", "refs/tags", "refs/remotes")
        _append(own, "packed-refs", refs)
        branch = self("symbolic-ref", "--quiet", "HEAD", fine=(0, 1))
        os.remove(os.path.join(own, "HEAD"))
        _append(own, "HEAD", f"ref: {branch}" if branch else f"{head}\n")
        if os.path.exists(shallow := os.path.join(common, "shallow")):
            shutil.copy(shallow, own)
        if not sandboxed:
            return None
        os.mkdir(os.path.join(copy, BORROWED))
        os.remove(os.path.join(own, alternates))
        _append(own, alternates, "../borrowed\n")
        return objects


def _append(folder: str, name: str, text: str) -> None:
    with open(os.path.join(folder, name), "ab") as file:
        file.write(os.fsencode(text))
