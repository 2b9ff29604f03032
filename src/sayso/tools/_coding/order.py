"""What the user approves: which agent does what, where, how it is checked, and what it may cost."""

import os
from dataclasses import asdict, dataclass

from pydantic import Field

from sayso.core.errors import BadUsage, Denied
from sayso.engines.coding_agents import find_agent
from sayso.guard import Context, Params, Plan, sandbox
from sayso.guard.globs import inside
from sayso.guard.outcomes import plural
from sayso.guard.policy import working_folder
from sayso.tools._budget import Budget
from sayso.tools._coding.git import top_of
from sayso.tools._coding.headless import HEADLESS
from sayso.tools._steps import existing_folder

_TEXT = r"^[^\x00]*$"


class Request(Params):
    goal: str = Field(max_length=20_000, pattern=_TEXT, description="What the agent is to do.")
    working_dir: str | None = Field(
        None, description="A folder in a git repository. Unset: where Sayso was started, or else coding.folder."
    )
    cli: str | None = Field(
        None, description="claude, opencode, codex, pi, or an agent from the config. Unset: the usual one."
    )
    verify_command: str | None = Field(
        None, max_length=2000, pattern=_TEXT, description="A shell command that must pass afterwards, such as pytest."
    )


@dataclass(frozen=True)
class Order:
    goal: str
    agent: str
    repository: str
    subfolder: str
    check: str
    budget_usd: float
    sandboxed: bool
    rounds: int
    judges: int


def propose(request: Request, context: Context, rounds: int = 1, judges: int = 0, judged_by: str = "") -> Plan:
    if not (goal := request.goal.strip()):
        raise BadUsage("The goal is empty. Say what the agent is to do.")
    settings = context.settings.coding
    folder, repository = _place(request.working_dir, context)
    agent = find_agent(request.cli, settings)
    order = Order(
        goal,
        agent.name,
        repository,
        os.path.relpath(folder, repository),
        (request.verify_command or "").strip(),
        Budget(context.run, settings.budget_usd).left_usd,
        sandbox.bubblewrap() is not None,
        rounds,
        judges,
    )
    measured = not agent.settings.command and HEADLESS[agent.name].reports_cost
    said = [
        f'Have {agent.title} work in a copy of {os.path.basename(repository)} on: "{goal}".',
        order.check and f"Then run `{order.check}`.",
        f"The budget is ${order.budget_usd:.2f}." if measured else "Sayso may be unable to measure what it costs.",
        "" if order.sandboxed else "There is no sandbox here, so it could reach your other files.",
    ]
    detail = f"The agent can read {repository} and send it to its model. Its change will wait for your approval."
    detail += judged_by and f" {judged_by} judges the result, for up to {plural(rounds, 'round')}."
    facts = {"agent": agent.title, "path": repository, "sandboxed": order.sandboxed}
    return Plan(" ".join(filter(None, said)), facts=facts, detail=detail, action=asdict(order), folder=repository)


def _place(named: str | None, context: Context) -> tuple[str, str]:
    """The folder, and the top of its repository."""
    home, usual = os.path.realpath(os.path.expanduser("~")), context.settings.coding.folder
    in_project = not named and top_of(working_folder() or home) not in (None, home)
    folder = existing_folder(context.policy.readable(named or (os.curdir if in_project else usual or os.curdir)))
    if (repository := top_of(folder)) is None or (repository == home and not named):
        fix = "Run `git init` there." if named else "Start Sayso in your project, or set coding.folder."
        raise BadUsage(f"{folder} is not in a git repository. {fix}")
    if inside(home, repository):
        raise Denied(f"The repository at {repository} takes in your whole home folder, which no agent is given.")
    return folder, context.policy.writable(repository)
