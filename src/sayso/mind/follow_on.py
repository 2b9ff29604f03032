"""Words that go on from the turn before: "and ten minutes" after a timer, or "and tomorrow?" after the weather."""

import time
from dataclasses import dataclass, field

from sayso.core.language import join
from sayso.guard import Done, Outcome
from sayso.mind.router import Instant, Router, UseTool
from sayso.mind.router.decisions import Params
from sayso.mind.turn import Turn

# Words that begin this soon after a timer was set are the rest of its sentence.
AFTERTHOUGHT_S = 2.5
FOLLOW_UP_S = 60


@dataclass(frozen=True)
class Handled:
    """A request whose parameters were all parsed, and how it went."""

    turn: Turn
    text: str
    tool: str
    params: Params
    outcome: Outcome
    at: float = field(default_factory=time.monotonic)


def follow_on(last: Handled, turn: Turn, began_at: float, router: Router) -> tuple[str, Instant | UseTool] | None:
    """The whole request, and what it asks for. None if the turn stands by itself."""
    pause_s, whole = began_at - last.at, join([last.text, turn.text])
    if pause_s > FOLLOW_UP_S:
        return None
    if last.tool != "timer":
        varied = router.vary(last.tool, last.params, turn.text, turn.language)
        return (whole, varied) if varied else None
    was_set = last.outcome.result.facts if isinstance(last.outcome, Done) else None
    # One that lacked its length or its time may be completed at leisure.
    if last.params["action"] != "set" or (was_set and pause_s > AFTERTHOUGHT_S):
        return None
    match router.route(whole, turn.language):
        case Instant("timer", {"action": "set"} as params, code) if not params.items() <= last.params.items():
            return whole, Instant("timer", params | ({"replaces": was_set["timers"][0]["id"]} if was_set else {}), code)
    return None
