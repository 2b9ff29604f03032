"""Each real agent over its own protocol, against a scripted model."""

import json

import pytest

from sayso import config
from sayso.bridges.choosing import open_agent
from sayso.core import events as told
from sayso.core.errors import SaysoError
from tests.support.agents import AGENTS, runs, steps, use_mock
from tests.support.conversing import talking_to, until
from tests.support.guarded import fill
from tests.support.model_server import ModelServer, Reply

# pi asks nothing by itself.
GATE = """export default (pi) => pi.on("tool_call", async (event, context) =>
    (await context.ui.confirm(event.toolName, event.input.command)) ? undefined : { block: true, reason: "No" });"""


@pytest.fixture
def set_up(tmp_path, monkeypatch):
    def set_up(agent, server):
        use_mock(agent, server, tmp_path, monkeypatch)
        asking = {".claude/settings.json": '{"permissions": {"defaultMode": "default"}}'}
        fill(tmp_path, asking | {".pi/agent/extensions/gate.js": GATE, "work/README": ""})
        monkeypatch.setenv("OPENCODE_CONFIG_CONTENT", '{"permission": {"bash": "ask"}}')
        monkeypatch.chdir(tmp_path / "work")
        monkeypatch.setattr("tests.support.conversing.PATIENCE_S", 60)
        return tmp_path / "work"

    return set_up


def asks_to_run(agent, command):
    reply = runs(agent, command)
    if agent == "codex":
        reply.calls[0][1].update(sandbox_permissions="require_escalated", justification="May I?")
    return reply


@pytest.mark.parametrize("agent", AGENTS)
async def test_a_conversation(agent, set_up, monkeypatch):
    monkeypatch.setenv("BANK_TOKEN", "secret")
    script = {
        "Anything else?": "Nothing else.",
        "Make the second.": asks_to_run(agent, "touch second"),
        "Take your time.": Reply("Thinking it over. ", end="hang"),
        "Make the first.": asks_to_run(agent, "env > first"),
    }

    def reply(request):
        said = next((words for words in script if words in json.dumps(request.body)), None)
        return script.pop(said) if said else "That is done."

    events = told.Events()
    with ModelServer(steps(reply)) as server:
        work = set_up(agent, server)
        async with open_agent(agent, config.load(), events.notify) as mind, talking_to(mind, events) as user:
            assert "Say confirm" in await user.ask("Make the first.")
            assert not (work / "first").exists()
            assert await user.ask("Confirm.") == "Okay. That is done."
            assert "PATH=" in (variables := (work / "first").read_text())
            assert "SAYSO_" not in variables and "BANK_TOKEN" not in variables

            user.say("Take your time.")
            await until(lambda: "Thinking" in "".join(piece.text for piece in user.told(told.ReplyText)))
            assert (await user.ask("Stop.")).endswith("Cancelled.")

            assert "Say confirm" in await user.ask("Make the second.")
            await user.ask("No.")
            assert await user.ask("Anything else?") == "Nothing else."
            assert not (work / "second").exists()


@pytest.mark.parametrize("agent", AGENTS)
async def test_a_logged_out_agent_is_named_with_the_fix(agent, set_up, tmp_path, monkeypatch):
    events = told.Events()
    with ModelServer(Reply("Invalid API key", status=401)) as server:
        set_up(agent, server)
        for key in ("ANTHROPIC_API_KEY", "OPENAI_API_KEY"):
            monkeypatch.delenv(key, raising=False)
        (tmp_path / ".pi/agent/models.json").unlink(missing_ok=True)
        if (codex := tmp_path / ".codex/config.toml").exists():
            codex.write_text(codex.read_text().replace('env_key = "OPENAI_API_KEY"', "requires_openai_auth = true"))
        with pytest.raises(SaysoError, match=f"is not logged in. Run `{agent}"):
            async with open_agent(agent, config.load(), events.notify) as mind, talking_to(mind, events) as user:
                await user.ask("Hello.")
