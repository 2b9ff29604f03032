"""Settings of the coding agents that Sayso talks and delegates to."""

from pydantic import Field

from sayso.config.guard import FullPath
from sayso.config.model import ModelChoice
from sayso.config.section import Section

MAX_JUDGES = 9


class AgentSettings(Section):
    command: list[str] = Field(
        [], description="The program and arguments for delegating, with {goal}. Without {goal}, it is standard input."
    )
    keys: list[str] | None = Field(
        None, description="The environment variables that it inherits. Unset: a built-in agent's usual keys."
    )
    environment: dict[str, str] = Field({}, description="More variables for it.")
    ask_first: bool = Field(
        True, description="In `talk --agent`, it asks before it changes anything. Off: its own defaults decide."
    )
    hide_home: bool = Field(
        True, description="In `talk --agent` on Linux, hide Sayso's home from it. It cannot use sudo meanwhile."
    )


class CodingSettings(Section):
    agent: str | None = Field(None, description="The agent to use when none is named. Unset: the first installed.")
    folder: FullPath | None = Field(
        None, description="The repository to work in when none is named and Sayso was not started inside one."
    )
    timeout_s: float = Field(1800, gt=0, description="How long an agent may work on one request.")
    verify_timeout_s: float = Field(600, gt=0, description="How long verify_command may take.")
    budget_usd: float = Field(
        5.0, ge=0, allow_inf_nan=False, description="What one delegation may cost, with all its rounds and judges."
    )
    readable: list[FullPath] = Field(
        [], description="More folders that agents and checks may read in the sandbox, such as an SDK."
    )
    judge: ModelChoice | None = Field(
        None, description="The model server that judges work. Unset: the model for tools, if it is a server."
    )
    judge_replicas: int = Field(1, ge=1, le=MAX_JUDGES, description="How many verdicts to take. The majority wins.")
    agents: dict[str, AgentSettings] = Field(
        default_factory=dict, description="Your own agents, and changes to claude, opencode, codex and pi."
    )
