import pytest

from sayso.guard import Done, Refused
from tests.support.agents import AGENTS, runs, steps, use_mock
from tests.support.guarded import NOBODY
from tests.support.model_server import ModelServer, Reply

GOAL = "--fix @it"


@pytest.mark.parametrize("agent", AGENTS)
def test_each_agent_makes_a_change_in_the_sandbox(agent, delegate, repository, root, home, monkeypatch, sandboxed):
    command = f"cat draft > app.py; ls {home} >> app.py; printenv GITHUB_TOKEN >> app.py; git status"
    monkeypatch.setenv("GITHUB_TOKEN", "secret")
    with ModelServer(steps(runs(agent, command), "All done.")) as server:
        use_mock(agent, server, root.parent, monkeypatch)
        waiting = delegate(cli=agent, goal=GOAL, verify_command="grep -q untracked app.py")
    assert waiting.exit_status == 0, waiting.message
    facts = waiting.plan.facts
    assert facts["files"] == ["app.py"] and facts["said"] == "All done."
    assert GOAL in str(server.requests[-1].messages) and "On branch main" in str(server.requests[-1].messages)
    assert (facts["cost"], facts["usd"] > 0) == (("unmeasured", False) if agent == "codex" else ("measured", True))
    assert isinstance(delegate.guard.settle(waiting, True, NOBODY), Done)
    assert (repository / "app.py").read_text() == "untracked\n"


@pytest.mark.parametrize(("agent", "fix"), [("claude", "claude auth login"), ("codex", "codex login")])
def test_a_logged_out_agent_is_named_with_the_fix(agent, fix, delegate, root, monkeypatch):
    with ModelServer(Reply("Bad key", status=401)) as server:
        use_mock(agent, server, root.parent, monkeypatch)
        monkeypatch.delenv("ANTHROPIC_API_KEY", raising=False)
        failed = delegate(cli=agent)
    assert failed.exit_status == 1 and "is not logged in" in failed.message and fix in failed.message


@pytest.mark.parametrize("agent", ["claude", "pi"])
def test_an_agent_that_goes_on_and_on_is_ended_by_the_budget(agent, delegate, root, monkeypatch):
    monkeypatch.setenv("SAYSO_CODING__BUDGET_USD", "0.06" if agent == "pi" else "0.0005")
    with ModelServer(steps(runs(agent, "sleep 0.3; date >> app.py"))) as server:
        use_mock(agent, server, root.parent, monkeypatch)
        outcome = delegate(cli=agent)
    assert outcome.exit_status and "budget" in outcome.message and len(server.requests) <= 3
    assert agent != "pi" or (isinstance(outcome, Refused) and delegate.guard.audit.run(outcome.run)["usd"] <= 0.06)
