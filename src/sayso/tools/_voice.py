"""Reaching the ear and the mouth through the `sayso` command.

The command finds the running Sayso or opens the devices itself. As a child it ends at once on KILL or cancellation,
which closes the microphone.
"""

import json
import os
import sys
from typing import Any

from sayso.core.errors import SaysoError
from sayso.desktop.autostart import AS_MODULE
from sayso.guard import Context
from sayso.guard.children import run_child


def run_command(name: str, words: list[str], context: Context) -> dict[str, Any]:
    if context.caller.face == "voice":
        raise SaysoError("This is a spoken conversation already: just reply.")
    command = [sys.executable, *AS_MODULE, name, "--json", *words]
    finished = run_child(command, context, environment=os.environ, tether=True)
    if finished.status:
        raise SaysoError(finished.stderr.strip().rpartition("sayso: ")[2])
    return dict(json.loads(finished.stdout))
