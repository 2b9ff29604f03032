"""A tool's failure that can be told in the user's language."""

import functools
from collections.abc import Callable
from typing import TypeVar

from sayso.core.errors import SaysoError
from sayso.core.language import language
from sayso.guard import Context, Result

P = TypeVar("P")


class Problem(SaysoError):
    def __init__(self, message: str, **values: str | int) -> None:
        super().__init__(language("en").say(message, **values))
        self.facts = {"problem": message, **values}


def telling_problems(run: Callable[[P, Context], Result]) -> Callable[[P, Context], Result]:
    """Keeps the name of the message among the facts of the failed result."""

    @functools.wraps(run)
    def told(params: P, context: Context) -> Result:
        try:
            return run(params, context)
        except Problem as problem:
            return Result(str(problem), problem.facts, ok=False)

    return told
