"""Putting a plan to the person behind a client, by elicitation."""

import hmac
import os
from typing import Any

from mcp import MCPError, types
from mcp.server import ServerRequestContext
from pydantic import ValidationError

from sayso.core.printing import printable
from sayso.guard import Guard, Tier, Waiting
from sayso.guard.outcomes import encodable

SHOWN_STEPS = 20
SHOWN_CHARACTERS = 4000
FIELD = "approve"
# Each form has a required field with no default, because some clients accept an empty form by themselves.
_YES = {"type": "boolean", "title": "Go ahead?"}
_CONFIRM = {"type": "string", "title": 'This cannot be undone. Type "confirm" to go ahead'}
_KEY = os.urandom(32)

Request = ServerRequestContext[Any, Any]


def can_ask(request: Request) -> bool:
    capabilities = request.session.client_capabilities
    modes = capabilities.elicitation if capabilities else None
    return modes is not None and (modes.form is not None or modes.url is None)


async def ask(request: Request, waiting: Waiting) -> bool | None:
    """Before protocol 2026-07-28, the server asks in mid-call."""
    try:
        reply = await request.session.elicit_form(_question(waiting), _form(waiting), request.request_id)
    except (MCPError, ValidationError):
        return None
    return _verdict(reply, waiting)


def ask_by_returning(waiting: Waiting) -> types.InputRequiredResult:
    """Since then, it returns the question, and the client calls again with the answer."""
    form = types.ElicitRequestFormParams(message=_question(waiting), requested_schema=_form(waiting))
    return types.InputRequiredResult(
        input_requests={FIELD: types.ElicitRequest(params=form)}, request_state=_ticket(waiting.run, str(waiting.id))
    )


def answered(params: types.CallToolRequestParams, guard: Guard) -> tuple[Waiting, bool | None] | None:
    """The plan that this second call is about, and the verdict. None if it was not asked here, or no longer waits."""
    state = params.request_state or ""
    run, plan, *_ = [*state.split(":"), ""]
    if not (state.isascii() and hmac.compare_digest(state, _ticket(run, plan))):
        return None
    for waiting in guard.waiting(run):
        if str(waiting.id) == plan and waiting.tool == params.name:
            return waiting, _verdict((params.input_responses or {}).get(FIELD), waiting)
    return None


def _ticket(run: str, plan: str) -> str:
    """Signed, so that a client can settle only a plan that was put to it."""
    return f"{run}:{plan}:{hmac.new(_KEY, f'{run}:{plan}'.encode(), 'sha256').hexdigest()}"


def _question(waiting: Waiting) -> str:
    plan = waiting.plan
    steps = [line.replace("\n", "\\n") for line in plan.lines(SHOWN_STEPS)]
    whole = "\n".join(filter(None, [waiting.message, *steps, plan.detail]))
    text = whole[:SHOWN_CHARACTERS]
    if len(steps) < len(plan.steps) or text != whole:
        text += f"\nThere is more. `sayso show {waiting.run}` shows it all."
    return printable(encodable(text))


def _form(waiting: Waiting) -> dict[str, Any]:
    field = _CONFIRM if waiting.plan.tier is Tier.IRREVERSIBLE else _YES
    return {"type": "object", "properties": {FIELD: field}, "required": [FIELD]}


def _verdict(reply: object, waiting: Waiting) -> bool | None:
    """None, which leaves the plan waiting, for a form that was dismissed or not filled in."""
    match reply:
        case types.ElicitResult(action="decline"):
            return False
        case types.ElicitResult(action="accept", content=dict(content)):
            answer = content.get(FIELD)
            if waiting.plan.tier is Tier.IRREVERSIBLE:
                return answer.strip().lower() == "confirm" if isinstance(answer, str) else None
            return answer if isinstance(answer, bool) else None
    return None
