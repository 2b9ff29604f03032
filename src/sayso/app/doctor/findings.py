"""What a check says."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Finding:
    check: str
    status: Literal["ok", "warn", "fail"]  # "fail": something that the user has asked for cannot work.
    detail: str
    fix: str = ""
