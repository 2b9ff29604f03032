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
    # The words that gave no parameter, where the request could be answered instantly.
    rest: str | None = None


def given(**params: object) -> Params:
    """Leaves the rest to the tool's defaults."""
    return {name: value for name, value in params.items() if value is not None and value is not False}
