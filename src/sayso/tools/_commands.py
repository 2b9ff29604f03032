"""Commands from the user's settings, with places such as {goal} to fill in."""

import os
import re
from collections.abc import Sequence
from itertools import pairwise

from sayso.core.errors import Denied

_SHELLS = ("sh", "bash", "dash", "zsh")
_SCRIPTS = (".py", ".sh", ".js", ".mjs", ".rb")


def filled_in(command: Sequence[str], **values: str) -> tuple[list[str], dict[str, str]]:
    """The words, and the variables that they need. A value stays text: it becomes neither an option nor script."""
    place, program = rf"\{{(?P<name>{'|'.join(values)})\}}", command[0]
    words, variables = [program], {}

    def as_variable(found: re.Match[str]) -> str:
        variables[found["name"].upper()] = values[found["name"]]
        return f'"${found["name"].upper()}"'

    def as_text(found: re.Match[str]) -> str:
        value = values[found["name"]]
        if program.lower().endswith((".cmd", ".bat")) and re.search(r'["%!^&|<>()\r\n]', value):
            raise Denied(
                f"Windows would run parts of the {found['name']} as commands, since {program} is a batch file."
            )
        return f" {value}" if value.startswith("-") and found.start() == 0 else value

    for before, word in pairwise(command):
        if os.path.basename(program) in _SHELLS and re.fullmatch("-[a-z]*c", before):
            words.append(re.sub(rf"""(["']?){place}\1""", as_variable, word))
        else:
            words.append(re.sub(place, as_text, os.path.expanduser(word)))
    return words, variables


def named_files(arguments: Sequence[str]) -> list[str]:
    """The programs and settings that a command names by their full paths, which a sandbox must show."""
    in_scripts = (os.path.expanduser(word.strip("'\";")) for argument in arguments for word in argument.split())
    programs = (word for word in in_scripts if word.endswith(_SCRIPTS) or os.access(word, os.X_OK))
    paths = {*map(os.path.expanduser, arguments), *programs}
    return sorted(path for path in paths if os.path.isabs(path) and os.path.isfile(path))
