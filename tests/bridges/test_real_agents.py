"""Each real agent over its own protocol, against a scripted model."""

import asyncio
import json
from contextlib import asynccontextmanager, closing

import pytest

from sayso import config
from sayso.app.guard import open_guard
from sayso.app.registration import chosen
from sayso.bridges.choosing import open_agent
from sayso.core import events as told
from sayso.core.errors import SaysoError
from tests.support.agents import AGENTS, runs, steps, use_mock, uses_sayso, writes
from tests.support.conversing import talking_to
from tests.support.delegating import committed
from tests.support.guarded import fill
from tests.support.model_server import ModelServer, Reply
from tests.support.waiting import PATIENCE_S, until


@asynccontextmanager
async def talking(agent):
    events = told.Events()
    async with open_agent(agent, config.load(), events.notify) as mind, talking_to(mind, events) as user:
        yield user


def let_codex_write(work):
    settings = work.parent / ".codex/config.toml"
    only_here = "sandbox_workspace_write = {exclude_slash_tmp = true, exclude_tmpdir_env_var = true}"
    settings.write_text(f'sandbox_mode = "workspace-write"\n{only_here}\n{settings.read_text()}')


@pytest.fixture
def set_up(tmp_path, monkeypatch):
    def set_up(agent, server):
        use_mock(agent, server, tmp_path, monkeypatch)
        monkeypatch.chdir(committed(tmp_path / "work", ["README"]))
        return tmp_path / "work"

    return set_up


@pytest.mark.parametrize("agent", AGENTS)
async def test_a_conversation(agent, set_up, home, monkeypatch, sandboxed):
    monkeypatch.setenv("BANK_TOKEN", "secret")
    monkeypatch.setenv("ENABLE_TOOL_SEARCH", "false")  # or Claude Code offers MCP tools only when asked
    fill(home, {"mcp-token": "secret", "config.toml": 'mcp.hide = ["weather"]'})
    script = {
        "Anything else?": "Nothing else.",
        "Ask Sayso.": lambda request: uses_sayso(request, "get_time"),
        "Write the third.": lambda _: writes(agent, "third"),
        "Make the second.": runs(agent, "touch second"),
        "Take your time.": Reply("Thinking it over. ", end="hang"),
        "Make the first.": runs(agent, f"env > first; ls -A {home} > home"),
    }

    def reply(request):
        said = next((words for words in script if words in json.dumps(request.body)), None)
        step = script.pop(said) if said else "That is done."
        return step(request) if callable(step) else step

    with ModelServer(steps(reply)) as server:
        work = set_up(agent, server)
        if agent == "codex":  # It tries an approved command read-only first, and again only if that fails quickly.
            let_codex_write(work)
        chosen([agent])[0].register()
        async with talking(agent) as user:
            assert "Say confirm" in await user.ask("Make the first.")
            assert not (work / "first").exists()
            assert await user.ask("Confirm.") == "Okay. That is done."
            assert "PATH=" in (variables := (work / "first").read_text())
            assert "SAYSO_" not in variables and "BANK_TOKEN" not in variables
            assert (work / "home").read_text() == "mcp-hatch\n"

            user.say("Take your time.")
            await until(lambda: "Thinking" in "".join(piece.text for piece in user.told(told.ReplyText)))
            assert (await user.ask("Stop.")).endswith("Cancelled.")

            for words, name in (("Make the second.", "second"), ("Write the third.", "third")):
                assert name in await user.ask(words)
                await user.ask("No.")
                assert not (work / name).exists()
            assert await user.ask("Anything else?") == "Nothing else."

            async with asyncio.timeout(PATIENCE_S):
                while "get_time" not in (offered := json.dumps(server.requests[-1].body["tools"])):
                    await asyncio.sleep(0.5)
                    await user.ask("Has the server started?")
            assert "weather" not in offered  # by the settings in the hidden home
            if agent != "codex":  # which keeps MCP tools in a namespace, and the scripted model has none
                assert "get time" in await user.ask("Ask Sayso.")
                await user.ask("Confirm.")
                with closing(open_guard()) as guard:
                    assert [(run["title"], run["status"]) for run in guard.audit.runs(5)] == [("get_time", "done")]


async def test_codex_keeps_its_own_sandbox_and_can_be_left_to_its_own_rules(set_up, monkeypatch, sandboxed):
    monkeypatch.setenv("SAYSO_CODING__AGENTS__CODEX__ASK_FIRST", "false")
    with ModelServer(steps(runs("codex", "touch inside ../outside"), "Done.")) as server:
        let_codex_write(work := set_up("codex", server))
        async with talking("codex") as user:
            assert await user.ask("Go.") == "Done."
    assert (work / "inside").exists() and not (work.parent / "outside").exists()


async def test_the_users_own_rules_still_count_in_opencode(set_up):
    script = [runs("opencode", command) for command in ("touch allowed", "touch denied", "touch other")]
    with ModelServer(steps(*script, "Done.")) as server:
        work = set_up("opencode", server)
        rules = {"bash": {"touch allowed": "allow", "touch denied": "deny"}}
        fill(work, {"opencode.json": json.dumps({"permission": rules})})
        async with talking("opencode") as user:
            assert "touch other" in await user.ask("Go.")
    assert [name for name in ("allowed", "denied", "other") if (work / name).exists()] == ["allowed"]


@pytest.mark.parametrize("agent", AGENTS)
async def test_a_logged_out_agent_is_named_with_the_fix(agent, set_up, tmp_path, monkeypatch):
    with ModelServer(Reply("Invalid API key", status=401)) as server:
        set_up(agent, server)
        for key in ("ANTHROPIC_API_KEY", "OPENAI_API_KEY"):
            monkeypatch.delenv(key, raising=False)
        (tmp_path / ".pi/agent/models.json").unlink(missing_ok=True)
        if (codex := tmp_path / ".codex/config.toml").exists():
            codex.write_text(codex.read_text().replace('env_key = "OPENAI_API_KEY"', "requires_openai_auth = true"))
        with pytest.raises(SaysoError, match=f"is not logged in. Run `{agent}"):
            async with talking(agent) as user:
                await user.ask("Hello.")
