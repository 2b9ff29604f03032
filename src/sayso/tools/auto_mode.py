"""Delegating again and again, until a judge accepts the work."""

from pydantic import Field

from sayso.config.coding import MAX_JUDGES
from sayso.guard import Context, Plan, Tier, Tool
from sayso.tools._coding import job
from sayso.tools._coding.order import Request, propose
from sayso.tools._judge import judging_model


class AutoMode(Request):
    max_iterations: int = Field(3, ge=1, le=20, description="The most rounds of work.")
    judge_replicas: int | None = Field(
        None, ge=1, le=MAX_JUDGES, description="Verdicts for each round; the majority wins. Unset: as in the config."
    )


def auto_mode(params: AutoMode, context: Context) -> Plan:
    model = judging_model(context.settings)
    judged_by = f"The model {model.name or 'server'}" if model else "A fresh session of the agent"
    judges = params.judge_replicas or context.settings.coding.judge_replicas
    return propose(params, context, params.max_iterations, judges, judged_by)


tool = Tool(
    "auto_mode",
    "Have a coding agent work in an isolated copy, and follow up until a judge accepts it. The change waits as a diff.",
    AutoMode,
    auto_mode,
    Tier.IRREVERSIBLE,
    untrusted=True,
    perform=job.carry_out,
    release=job.release,
)
