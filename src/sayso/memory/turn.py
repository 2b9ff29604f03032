"""One thing that was said."""

import secrets
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

Kind = Literal["turn", "fact"]

USER, ASSISTANT = "user", "assistant"


def now() -> datetime:
    return datetime.now().astimezone().replace(microsecond=0)


@dataclass(frozen=True, slots=True)
class Turn:
    speaker: str
    text: str
    time: datetime = field(default_factory=now)
    id: str = field(default_factory=lambda: secrets.token_hex(5))
    kind: Kind = "turn"
    meeting: str = ""

    @property
    def asks(self) -> bool:
        return self.text.rstrip().endswith(("?", "？"))

    def record(self) -> dict[str, str]:
        """As it is exported."""
        record = {"id": self.id, "speaker": self.speaker, "text": self.text, "time": self.time.isoformat()}
        if self.kind != "turn":
            record["kind"] = self.kind
        if self.meeting:
            record["meeting"] = self.meeting
        return record

    def line(self) -> str:
        """As a person or a model reads it."""
        note = f" ({self.meeting})" if self.meeting else " (fact)" if self.kind == "fact" else ""
        return f"{self.time.astimezone():%Y-%m-%d %H:%M} {self.speaker}{note}: {' '.join(self.text.split())}"
