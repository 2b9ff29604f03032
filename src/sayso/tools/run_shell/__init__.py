"""Running one allow-listed command. The rules decide what may run; the sandbox holds even if they are wrong."""

import os
import re
import shlex
import shutil
from collections.abc import Mapping
from functools import partial
from typing import Any

from pydantic import Field

from sayso.core.errors import BadUsage, Denied, SaysoError
from sayso.guard import Context, Params, Plan, Result, Tier, Tool, sandbox
from sayso.guard.children import MAX_OUTPUT, plain_environment, run_child
from sayso.guard.globs import inside
from sayso.guard.sandbox import TRUSTED_PATH, Sandbox
from sayso.tools._steps import existing_folder
from sayso.tools.run_shell import changes, rules, words

# A mount for each of thousands of files would take seconds, so past this the sandbox shows their folders.
MAX_MOUNTS = 50


class RunShell(Params):
    command: str = Field(max_length=100_000, description="One program and its arguments. `~` and globs work.")
    working_dir: str = Field(".", description="The folder to run it in.")
    timeout_s: float = Field(60, gt=0, le=3600, description="End it after this many seconds.")


def run_shell(params: RunShell, context: Context) -> Result | Plan:
    folder = existing_folder(context.policy.readable(params.working_dir))
    program, *rest = words.split(params.command, folder, partial(_may_list, context))
    if rule := rules.WRITERS.get(program):
        steps = changes.steps_for(program, rules.parse(program, rule, rest), folder, context.policy)
        return Plan(f"Carry out `{params.command}`." if steps else "There is nothing to change.", steps)
    if rule := rules.READERS.get(program):
        command, box = _reader(program, rule, rules.parse(program, rule, rest), folder, context)
        return _run(command, box, folder, params.timeout_s, context, rule.fine)
    added = context.settings.guard.programs
    if program in added and os.path.basename(program) == program:
        box = _sandbox_for_added([program, *rest], folder, context)
        return Plan(
            f"Run `{shlex.join([program, *rest])}` in {folder}.",
            detail=f"It can change anything in: {', '.join(box.write) or 'no folder'}",
            action={"words": [program, *rest], "folder": folder, "timeout_s": params.timeout_s},
            folder=os.path.commonpath([folder, *box.write]),
        )
    allowed = ", ".join(sorted([*rules.READERS, *rules.WRITERS, *added]))
    raise Denied(f"{program} is not an allowed program. These are, by their bare names: {allowed}.")


def run_added(action: Mapping[str, Any], context: Context) -> Result:
    (program, *rest), folder = action["words"], action["folder"]
    if program not in context.settings.guard.programs:
        raise Denied(f"{program} is no longer in guard.programs.")
    box = _sandbox_for_added(action["words"], folder, context)
    return _run([_locate(program), *rest], box, folder, action["timeout_s"], context, fine=(0,))


def _may_list(context: Context, folder: str) -> bool:
    context.check()
    return not context.policy.secrets.match(os.path.realpath(folder))


def _reader(
    program: str, rule: rules.Rule, arguments: rules.Arguments, folder: str, context: Context
) -> tuple[list[str], Sandbox | None]:
    descends = rule.descends or not arguments.flags.isdisjoint(rule.descends_with)
    operands = arguments.operands or (["."] if rule.here or descends else [])
    if rule.paths and not operands and program != "df":
        raise BadUsage(f"{program} needs a file: there is no standard input.")
    paths = [context.policy.readable(os.path.join(folder, operand)) for operand in operands]
    for path in paths:
        if not (os.path.isfile(path) or os.path.isdir(path)):
            raise Denied(f"{path} is a device, pipe or socket.")
        if os.path.isdir(path) and not (descends or rule.names_only):
            raise SaysoError(f"{path} is a folder.")
    options = list(arguments.options)
    if descends and (program == "grep" or not sandbox.bubblewrap()):
        secrets = [secret for path in paths for secret in context.policy.secrets_under(path, context.check)]
        if secrets and not sandbox.bubblewrap():
            raise Denied(f"{secrets[0]} is protected, and there is no sandbox here to hide it from {program}.")
        # The sandbox locks them. This only keeps grep from calling that an error.
        options += sorted({"--exclude=" + re.sub(r"[][*\\]", "?", os.path.basename(secret)) for secret in secrets})
    shown = [_as_typed(operand, path, folder) for operand, path in zip(operands, paths, strict=True)]
    command = [_locate(program), *([*shown, *options] if program == "find" else [*options, *shown])]
    if program == "df":  # It would report on the sandbox's own mounts.
        return command, None
    if len(paths) > MAX_MOUNTS:
        paths = sorted({os.path.dirname(path) for path in paths})
    if rule.names_only and not descends:
        return command, Sandbox(unsearched=paths, devices=False)
    return command, Sandbox(read=paths, devices=False)


def _as_typed(operand: str, path: str, folder: str) -> str:
    """The user's spelling if it leads straight to the checked path and cannot be taken for an option."""
    straight = os.path.normpath(os.path.join(folder, operand)) == path and ".." not in operand
    return operand if straight and not operand.startswith(("-", "+")) and operand else path


def _sandbox_for_added(command: list[str], folder: str, context: Context) -> Sandbox:
    """Nothing is known of its arguments, so any that could be a path is checked as one."""
    policy, program = context.policy, command[0]
    _locate(program)
    if not sandbox.bubblewrap():
        raise Denied(f"{program} can run only in the sandbox, which needs Linux and a working bubblewrap.")
    read, write = set(), set()
    for word in [".", *command[1:], *(word.partition("=")[2] for word in command[1:])]:
        path = policy.resolve(os.path.join(folder, word))
        place = path if os.path.isdir(path) else os.path.dirname(path)
        # The home folder is where a new start-up file would take effect.
        changeable = policy.root_of(place) and not (
            policy.start_up.match(place) or inside(os.path.expanduser("~"), place)
        )
        if changeable and os.path.isdir(place):
            write.add(place)
        elif os.path.isfile(path) or os.path.isdir(path):
            read.add(path)
    return Sandbox(sorted(read), sorted(write))


def _locate(program: str) -> str:
    found = shutil.which(program, path=TRUSTED_PATH)
    # Windows looks in the working folder first, whatever it is told.
    if found is None or not os.path.isabs(found):
        raise SaysoError(f"{program} is not installed in a system folder ({TRUSTED_PATH}).")
    return found


def _run(
    command: list[str], box: Sandbox | None, folder: str, timeout_s: float, context: Context, fine: tuple[int, ...]
) -> Result:
    environment = plain_environment() | {"PATH": TRUSTED_PATH}
    finished = run_child(command, context, folder=folder, environment=environment, sandbox=box, timeout_s=timeout_s)
    summary = f"{os.path.basename(command[0])} ended with status {finished.status}."
    if finished.truncated:
        summary += f" Only the first {MAX_OUTPUT // 1024} KiB of its output are kept."
    facts = {**vars(finished), "sandboxed": bool(box and sandbox.bubblewrap())}
    return Result(summary, facts, finished.stdout + finished.stderr, ok=finished.status in fine)


tool = Tool(
    "run_shell",
    f"Run one command, with no pipes or redirection. To read: {', '.join(sorted(rules.READERS))}. "
    f"To change files, in a way that can be undone: {', '.join(rules.WRITERS)}.",
    RunShell,
    run_shell,
    Tier.IRREVERSIBLE,
    untrusted=True,
    perform=run_added,
)
