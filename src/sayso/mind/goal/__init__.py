"""The goal loop: a model calls tools through the guard until it can answer. Start at `loop.py`."""

from sayso.mind.goal.loop import Worker
from sayso.mind.goal.terms import Call, Ending, Face, Goal, Unclear

__all__ = ["Call", "Ending", "Face", "Goal", "Unclear", "Worker"]
