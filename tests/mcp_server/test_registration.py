import json
import os
import sys
import tomllib
from pathlib import Path

import pytest

from sayso.app.registration import chosen
from sayso.core.errors import SaysoError
from tests.support.guarded import fill

ARGUMENTS = ["-P", "-m", "sayso", "mcp"]
CODEX = '# mine\nmodel = "x"  # keep\n\n[mcp_servers.other]\ncommand = "other"\n\n[tui]\nanimations = false\n'


@pytest.fixture
def user(root, monkeypatch):
    for name in ("CLAUDE_CONFIG_DIR", "CODEX_HOME", "XDG_CONFIG_HOME", "PI_CODING_AGENT_DIR"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("PATH", str(root))
    return root.parent


def agent(name):
    return chosen([name])[0]


def test_it_registers_with_those_installed_and_keeps_their_settings(user, home, sayso):
    claude = {"theme": "тёмная \ud83d", "mcpServers": {"other": {"command": "other"}}}
    fill(user, {".claude.json": json.dumps(claude), ".codex/config.toml": CODEX})
    assert [(line["agent"], line["changed"]) for line in sayso("mcp", "register", "--json").lines] == [
        ("claude", True),
        ("codex", True),
    ]
    entry = {"command": sys.executable, "args": ARGUMENTS, "env": {"SAYSO_HOME": str(home)}}
    servers = claude["mcpServers"] | {"sayso": entry | {"type": "stdio"}}
    assert json.loads((user / ".claude.json").read_bytes()) == claude | {"mcpServers": servers}
    codex = (user / ".codex/config.toml").read_text()
    assert entry.items() <= tomllib.loads(codex)["mcp_servers"]["sayso"].items()
    assert set(CODEX.splitlines()) <= set(codex.splitlines())

    assert not any(line["changed"] for line in sayso("mcp", "register", "--json").lines)
    sayso("mcp", "register", "--remove")
    assert json.loads((user / ".claude.json").read_bytes()) == claude
    assert (user / ".codex/config.toml").read_text().split() == CODEX.split()


@pytest.mark.parametrize("name", ["claude", "opencode", "codex", "pi"])
def test_a_first_registration_makes_a_private_file(user, name):
    assert agent(name).program() is None and agent(name).unregister()[1] is False
    path, _ = agent(name).register()
    assert agent(name).program() == sys.executable and Path(sys.executable).is_absolute()
    assert os.name == "nt" or path.stat().st_mode & 0o077 == 0


@pytest.mark.parametrize(
    "text",
    [
        '[mcp_servers.sayso]\ncommand = "/old"\ntool_timeout_sec = 5\n[mcp_servers.sayso.env]\nMINE = "1"\n',
        'mcp_servers = {sayso = {command = "/old", tool_timeout_sec = 5, env = {MINE = "1"}}}\n',
        '\ufeff[mcp_servers.a]\r\n[tui]\r\n[mcp_servers.sayso]\r\ntool_timeout_sec = 5\r\nenv.MINE = "1"\r\n',
    ],
)
def test_registering_again_mends_the_path_and_keeps_what_the_user_added(user, text):
    fill(user, {".codex/config.toml": text})
    entry = tomllib.loads(agent("codex").register()[0].read_text())["mcp_servers"]["sayso"]
    assert (entry["command"], entry["tool_timeout_sec"], entry["env"]["MINE"]) == (sys.executable, 5, "1")


def test_a_layout_that_would_swallow_other_settings_is_left_alone(user):
    text = 'mcp_servers.a.command = "a"\nmodel = "x"\n'
    fill(user, {".codex/config.toml": text})
    with pytest.raises(SaysoError, match="codex mcp add sayso"):
        agent("codex").register()
    assert (user / ".codex/config.toml").read_text() == text


def test_an_inline_table_of_servers(user):
    fill(user, {".codex/config.toml": 'mcp_servers = {a = {command = "a"}}\nmodel = "x"\n'})
    settings = tomllib.loads(agent("codex").register()[0].read_text())
    assert settings["model"] == "x" and settings["mcp_servers"].keys() == {"a", "sayso"}


def test_opencode_keeps_its_comments_and_its_layout(user):
    commented = '{\n  // mine\n  "model": "x",\n}'
    fill(user / ".config/opencode", {"opencode.json": commented, "opencode.jsonc": '{"mcp": {"servers": {}}}'})
    path, _ = agent("opencode").register()
    assert json.loads(path.read_text())["mcp"]["servers"]["sayso"]["command"] == [sys.executable, *ARGUMENTS]
    assert (user / ".config/opencode/opencode.json").read_text() == commented


@pytest.mark.parametrize("text", ['{"a": ', "[]", '{"mcpServers": 3}', '{"mcpServers": {"sayso": {"url": "x"}}}'])
def test_a_file_that_is_not_understood_is_left_alone(user, text):
    fill(user, {".claude.json": text})
    with pytest.raises(SaysoError):
        agent("claude").register()
    assert (user / ".claude.json").read_text() == text


def test_with_no_agent_it_says_so(user, sayso):
    assert "None of claude" in sayso("mcp", "register", status=1).stderr
    assert "no agent called vim" in sayso("mcp", "register", "vim", status=2).stderr
