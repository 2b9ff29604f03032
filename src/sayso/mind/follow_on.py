"""Words that go on from the turn before: "and ten minutes" after a timer, or "and tomorrow?" after the weather."""

import time
from dataclasses import dataclass, field

from sayso.core.language import join, language_of
from sayso.guard import Done, Outcome
from sayso.mind.router import Instant, Router, UseTool
from sayso.mind.router.compound import requests_in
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
    spoken = language_of(turn.text, turn.language)
    if last.tool != "timer":
        if "place" in last.params and spoken.has("there", turn.text):
            alone = len(requests_in(turn.text, turn.language, router)) == 1
            moved = alone and router.in_same_place(last.params, turn.text, turn.language)
            return (turn.text, moved) if moved else None
        varied = router.vary(last.tool, last.params, turn.text, turn.language)
        return (whole, varied) if varied else None
    was_set = last.outcome.result.facts if isinstance(last.outcome, Done) else None
    # One that lacked its length or its time may be completed at leisure.
    if last.params["action"] != "set" or (was_set and pause_s > AFTERTHOUGHT_S):
        return None
    if spoken.pattern("opening").match(turn.text) or spoken.means("courtesy", turn.text):
        return None  # A reminder would take any words at all into its label.
    match [asked.decision for asked in requests_in(whole, turn.language, router)]:
        case [Instant("timer", {"action": "set"} as params, code)] if not params.items() <= last.params.items():
            return whole, Instant("timer", params | ({"replaces": was_set["timers"][0]["id"]} if was_set else {}), code)
    return None
