"""How a call can end. Each outcome has a `message` for people and a `record()` for programs and models."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from sayso.guard.plan import Plan
from sayso.guard.tool import Result

LISTED_STEPS = 50


@dataclass(frozen=True)
class _Outcome:
    run: str
    tool: str

    def _record(self, ok: bool, executed: bool, result: Mapping[str, Any] | None, **more: Any) -> dict[str, Any]:
        return dict(encodable({"ok": ok, "run": self.run, "executed": executed, "result": result, **more}))


@dataclass(frozen=True)
class Done(_Outcome):
    result: Result
    undoable: bool = False
    untrusted: bool = False
    exit_status = 0

    @property
    def message(self) -> str:
        return self.result.summary

    def record(self) -> dict[str, Any]:
        return self._record(True, True, {"summary": self.message, **self.result.facts})


@dataclass(frozen=True)
class Waiting(_Outcome):
    """The plan is stored, and nothing has changed."""

    id: int
    plan: Plan
    follow_up: bool = False  # An approved action produced this plan, and that approval does not cover it.
    exit_status = 0

    @property
    def message(self) -> str:
        return f"{self.plan.summary} {self.plan.remark}".strip()

    def record(self, limit: int | None = LISTED_STEPS) -> dict[str, Any]:
        plan = self.plan
        shown = {"tier": plan.tier.name.lower(), "counts": plan.counts, "steps": plan.lines(limit)}
        detail = {"detail": plan.detail} if plan.detail else {}
        return self._record(True, False, {"summary": self.message, **plan.facts, **shown, **detail}, waiting=True)


@dataclass(frozen=True)
class Refused(_Outcome):
    """By the policy, the budget, the KILL file or a person."""

    message: str
    tripped: bool = False  # The circuit breaker: a loop should end here.
    exit_status = 3

    def record(self) -> dict[str, Any]:
        return self._record(False, False, None, error=self.message, denied=True)


@dataclass(frozen=True)
class Failed(_Outcome):
    message: str
    exit_status: int = 1  # 2 if the tool's name or arguments were wrong.
    result: Result | None = None  # What there is to show, if the tool ran.
    undoable: bool = False

    def record(self) -> dict[str, Any]:
        result = {"summary": self.result.summary, **self.result.facts} if self.result else None
        executed = result is not None and "problem" not in result  # A tool that names a problem did nothing.
        return self._record(False, executed, result, error=self.message)


@dataclass(frozen=True)
class Stopped(_Outcome):
    """Ended midway by the KILL file or by cancellation."""

    message: str
    undoable: bool = False
    exit_status = 3

    def record(self) -> dict[str, Any]:
        return self._record(False, self.undoable, None, error=self.message, stopped=True)


Outcome = Done | Waiting | Refused | Failed | Stopped


@dataclass(frozen=True)
class Undone:
    run: str
    title: str
    deeds: Mapping[str, str]  # What was done at each path: "put back" or "removed".
    left: Sequence[str]  # What could not be put back, each with its reason.

    @property
    def restored(self) -> int:
        return len(self.deeds)

    @property
    def message(self) -> str:
        message = f"Undid {self.title} (run {self.run}): {plural(self.restored, 'change')} reversed"
        return message + (f", {len(self.left)} left alone." if self.left else ".")


def plural(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def encodable(value: Any) -> Any:
    """The same JSON value, with the bytes of a file name that is not UTF-8 written as escapes."""
    match value:
        case str():
            return value if value.isascii() else value.encode("utf-8", "backslashreplace").decode()
        case Mapping():
            return {encodable(key): encodable(inner) for key, inner in value.items()}
        case list() | tuple():
            return [encodable(inner) for inner in value]
    return value
