"""Limits of the goal loop, for `sayso goal` and for tools asked for by voice."""

from pydantic import Field

from sayso.config.section import Section


class GoalSettings(Section):
    max_steps: int = Field(12, ge=1, description="The most tool calls in one goal. A malformed call counts too.")
    budget_usd: float = Field(1.0, ge=0, allow_inf_nan=False, description="The most that one goal may cost.")
