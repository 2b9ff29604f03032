"""What the readers of parameters take and give."""

from dataclasses import dataclass
from datetime import datetime

from sayso.core.language import Language
from sayso.mind.router.decisions import Params


@dataclass(frozen=True)
class Request:
    text: str
    plain: str
    language: Language
    now: datetime


@dataclass(frozen=True)
class Reading:
    params: Params
    rest: str | None = None  # The words that gave no parameter. None where any words may be one.
    instant: bool = False  # The tool answers at once.


def given(**params: object) -> Params:
    """Leaves the rest to the tool's defaults."""
    return {name: value for name, value in params.items() if value is not None and value is not False}
