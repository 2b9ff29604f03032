"""Policy, approval, journal and audit: the one way to run a tool. Start at `guard.py`."""

from sayso.guard.audit import Run
from sayso.guard.context import Caller, Context, Progress
from sayso.guard.guard import Guard
from sayso.guard.outcomes import Done, Failed, Outcome, Refused, Stopped, Undone, Waiting
from sayso.guard.plan import Convert, Copy, MakeFolder, Move, Plan, Stamp, Step, Tier, Trash, Write
from sayso.guard.tool import Params, Result, Tool

__all__ = [
    "Caller",
    "Context",
    "Convert",
    "Copy",
    "Done",
    "Failed",
    "Guard",
    "MakeFolder",
    "Move",
    "Outcome",
    "Params",
    "Plan",
    "Progress",
    "Refused",
    "Result",
    "Run",
    "Stamp",
    "Step",
    "Stopped",
    "Tier",
    "Tool",
    "Trash",
    "Undone",
    "Waiting",
    "Write",
]
