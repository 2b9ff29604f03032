"""How each agent is run with nobody at the keyboard, and how to read what it reports. The request is its input."""

import json
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any


@dataclass
class Report:
    said: str = ""
    error: str = ""
    usd: float | None = None
    dearest_step_usd: float = 0
    ended: bool = False  # Its last event has come.
    garbled: bool = False

    def charge(self, usd: object) -> None:
        if isinstance(usd, int | float) and not isinstance(usd, bool) and 0 <= usd < math.inf:
            self.usd, self.dearest_step_usd = (self.usd or 0) + usd, max(self.dearest_step_usd, usd)
        else:
            self.garbled = True


@dataclass(frozen=True)
class Headless:
    arguments: str
    read: Callable[[Any, Report], None]
    reports_cost: bool = True
    # With nobody to ask, an agent must be told what it may do. Commands are allowed where a sandbox holds them.
    in_sandbox: str = ""
    outside: str = ""

    def words(self, sandboxed: bool, usd: float) -> list[str]:
        return f"{self.arguments} {self.in_sandbox if sandboxed else self.outside}".format(usd=usd).split()

    def take(self, line: str, report: Report) -> None:
        try:
            event = json.loads(line)
        except (ValueError, RecursionError):
            report.garbled |= line.startswith('{"')  # Anything else is a notice, and no part of the report.
        else:
            self.read(event, report)


def _claude(event: Any, report: Report) -> None:
    if isinstance(event, dict) and (event.get("type") == "result" or "total_cost_usd" in event):
        report.usd, report.ended, report.said = None, True, str(event.get("result") or "")  # The cost is cumulative.
        report.charge(event.get("total_cost_usd"))
        if event.get("is_error"):
            report.error = report.said or str(event.get("errors") or event.get("subtype"))


def _opencode(event: Any, report: Report) -> None:
    match event:
        case {"type": "text", "part": {"text": str(text)}}:
            report.said = text
        case {"type": "step_finish", "part": dict(part)}:
            report.charge(part.get("cost"))
            report.ended = part.get("reason") != "tool-calls"
        case {"type": "error", "error": {"name": name, "data": {"message": message} as data}}:
            report.error = f"{name} {data.get('statusCode', '')}: {message}"
        case {"type": "error"}:
            report.error = str(event.get("error"))


def _codex(event: Any, report: Report) -> None:
    match event:
        case {"type": "item.completed", "item": {"type": "agent_message", "text": str(text)}}:
            report.said = text
        case {"type": "turn.completed"}:
            report.ended = True
        case {"type": "turn.failed", "error": {"message": message}}:
            report.error = str(message)


def _pi(event: Any, report: Report) -> None:
    match event:
        case {"type": "message_end", "message": {"role": "assistant", "content": list(parts)} as message}:
            report.said = "".join(str(part.get("text", "")) for part in parts if isinstance(part, dict))
            report.error = str(message.get("errorMessage", ""))  # It retries, so only the last counts.
            match message:
                case {"usage": {"cost": {"total": usd}}}:
                    report.charge(usd)
                case _:
                    report.garbled = True
        case {"type": "agent_end"}:
            report.ended = True


HEADLESS = {
    "claude": Headless(
        "--print --verbose --output-format stream-json --no-session-persistence --strict-mcp-config "
        "--max-budget-usd {usd:.6f} --permission-mode acceptEdits",
        _claude,
        in_sandbox="--allowedTools Bash",
    ),
    "opencode": Headless("run --format json --title Sayso", _opencode, in_sandbox="--auto"),
    "codex": Headless(
        "exec --json --ephemeral --skip-git-repo-check --sandbox",
        _codex,
        reports_cost=False,
        in_sandbox="danger-full-access -",
        outside="workspace-write -",
    ),
    "pi": Headless("--print --mode json --no-session --no-mcp", _pi),
}
# A command of the user's own need report nothing. If it gives a cost as Claude Code does, that counts.
OWN_COMMAND = Headless("", _claude, reports_cost=False)
