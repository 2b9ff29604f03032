"""`cp`, `mv`, `mkdir` and `rm` as plans. The programs themselves are never run."""

import os
from itertools import pairwise

from sayso.core.errors import BadUsage, SaysoError
from sayso.guard import Copy, MakeFolder, Move, Step
from sayso.guard.globs import inside
from sayso.guard.policy import Policy
from sayso.tools import _steps
from sayso.tools.run_shell.rules import Arguments

_SLASHES = "/" + os.sep


def steps_for(program: str, arguments: Arguments, folder: str, policy: Policy) -> list[Step]:
    if len(arguments.operands) < (2 if program in ("cp", "mv") else 1) or "" in arguments.operands:
        raise BadUsage(f"{program} is missing a path.")
    paths, flags = [os.path.join(folder, operand) for operand in arguments.operands], arguments.flags
    recursive = bool(flags & {"-r", "-R", "-a", "--recursive"})
    _refuse_dots(program, paths)
    _refuse_false_folders(program, paths)
    steps: list[Step] = []
    if program == "mkdir":
        for path in map(policy.writable, paths):
            missing = _steps.make_folders(path)
            if len(missing) != 1 and not flags & {"-p", "--parents"}:
                raise SaysoError(f"{path} has no parent folder: add -p." if missing else f"{path} is already there.")
            steps += missing
    elif program == "rm":
        for path in (policy.writable(path, follow=False) for path in paths):
            if os.path.lexists(path) or not flags & {"-f", "--force"}:
                _need_recursive(path, recursive or os.path.islink(path))
                steps.append(_steps.trash(path, policy))
    else:
        *sources, destination = paths
        if len(sources) == 1 and os.path.isdir(sources[0]) and not os.path.isdir(destination):
            destination = destination.rstrip(_SLASHES)  # It is the folder's new name.
        if len(sources) > 1 or os.path.basename(destination) in ("", "."):
            _steps.existing_folder(policy.resolve(destination))
        for source in sources:
            steps += _steps.transfer(Move if program == "mv" else Copy, source, destination, policy)
            _need_recursive(source, recursive or program == "mv")
    return _without_overlap(list(dict.fromkeys(steps)))


def _refuse_dots(program: str, paths: list[str]) -> None:
    """`rm` and `mv` refuse a path that ends in a dot, and to `cp` it means merging two folders."""
    merging = program == "cp" and os.path.isdir(paths[-1])
    for path in paths if program == "rm" else paths[:-1] if program == "mv" or merging else []:
        if os.path.basename(path.rstrip(os.sep)) in (".", ".."):
            raise BadUsage(f"{program} cannot take {path}. Name the folder, or use * for what is in it.")


def _refuse_false_folders(program: str, paths: list[str]) -> None:
    """A slash at the end says that a source is a folder. Only `cp` takes a link for one."""
    for path in {"rm": paths, "mkdir": []}.get(program, paths[:-1]):
        bare = path.rstrip(_SLASHES)
        folder = os.path.isdir(bare) and (program == "cp" or not os.path.islink(bare))
        if bare != path and os.path.lexists(bare) and not folder:
            raise BadUsage(f"{bare} is not a folder. Leave out the slash after it.")


def _need_recursive(path: str, given: bool) -> None:
    if os.path.isdir(path) and not given:
        raise SaysoError(f"{path} is a folder: add -r.")


def _without_overlap(steps: list[Step]) -> list[Step]:
    changed = [step.target for step in steps if not isinstance(step, MakeFolder)]
    changed += [step.source for step in steps if isinstance(step, Move)]
    changed.sort(key=lambda path: path.split(os.sep))
    for outer, inner in pairwise(changed):
        if inside(inner, outer):
            raise BadUsage(f"The command would change {inner} twice.")
    return steps
