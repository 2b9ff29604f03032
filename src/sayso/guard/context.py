"""Who is calling a tool, and what the tool may use while it runs."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from sayso.guard import stopping

if TYPE_CHECKING:
    from sayso.config import Settings
    from sayso.guard.audit import Run
    from sayso.guard.outcomes import Waiting
    from sayso.guard.policy import Policy

PROGRESS_EVERY_S = 0.1


@dataclass(frozen=True)
class Progress:
    done: float
    total: float | None
    message: str


@dataclass(frozen=True)
class Caller:
    """Built by a face, never from what a model wrote."""

    face: str
    # Asks a person. True runs the plan, False drops it, None leaves it waiting.
    approve: Callable[[Waiting], bool | None] = lambda _: None
    preview: bool = False  # Run no plan, whatever standing approvals there are.
    tainted: bool = False  # A model wrote the arguments with untrusted text in its prompt.
    cancel: threading.Event = field(default_factory=threading.Event)
    progress: Callable[[Progress], None] = lambda _: None


@dataclass
class Context:
    settings: Settings
    policy: Policy
    caller: Caller
    run: Run
    _next_check: float = 0
    _next_progress: float = 0

    def check(self) -> None:
        """Raises if the tool must end. Cheap enough for an inner loop."""
        if (now := time.monotonic()) < self._next_check:
            return
        if self.caller.cancel.is_set():
            raise stopping.Interrupted("Cancelled.")
        if stopping.kill_file().exists():
            raise stopping.Interrupted(stopping.STOPPED)
        self._next_check = now + stopping.POLL_S

    def progress(self, done: float, total: float | None, message: str) -> None:
        """Also checks."""
        self.check()
        if (now := time.monotonic()) >= self._next_progress:
            self._next_progress = now + PROGRESS_EVERY_S
            self.caller.progress(Progress(done, total, message))
