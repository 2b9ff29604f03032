"""The real coding agents, each with a scratch home and pointed at a ModelServer.

with ModelServer(steps(runs("codex", "echo hi > a.txt"), "Done.")) as server:
    use_mock("codex", server, home, monkeypatch)
"""

import json
import os
import re
from pathlib import Path

from tests.support import needs
from tests.support.guarded import fill
from tests.support.model_server import Reply

AGENTS = ("claude", "opencode", "codex", "pi")
KEY = "key-for-the-mock"
PRICES = {"input": 1000, "output": 1000}  # In dollars for a million tokens, so that a usual Reply costs $0.025.


def use_mock(agent, server, home, monkeypatch):
    """Skips if the agent is not on PATH. What it starts after this reaches nothing but the server."""
    needs.program(agent)
    for name in list(os.environ):
        if name.startswith(("ANTHROPIC_", "CLAUDE", "OPENAI_", "CODEX_", "OPENCODE_", "PI_", "XDG_")):
            monkeypatch.delenv(name)
    files, variables = _SET_UPS[agent](server)
    # The server refuses to be a proxy, which ends any look for updates, plug-ins or catalogues.
    proxies = {"HTTP_PROXY": server.root, "HTTPS_PROXY": server.root, "NO_PROXY": "127.0.0.1"}
    proxies |= {name.lower(): value for name, value in proxies.items()}
    for name, value in ({"HOME": str(home), "USERPROFILE": str(home)} | proxies | variables).items():
        monkeypatch.setenv(name, value)
    fill(home, files)


def runs(agent, command):
    """A reply that has the agent run a shell command."""
    tool, arguments = {
        "claude": ("Bash", {"command": command}),
        "opencode": ("bash", {"command": command, "description": "Run it"}),
        "codex": ("exec_command", {"cmd": command}),
        "pi": ("bash", {"command": command}),
    }[agent]
    return Reply(calls=[(tool, arguments)])


def writes(agent, name):
    """A reply that has the agent make a file with its own tool for that."""
    path, patch = str(Path(name).resolve()), f"*** Begin Patch\n*** Add File: {name}\n+new\n*** End Patch"
    tool, arguments = {
        "claude": ("Write", {"file_path": path, "content": "new"}),
        "opencode": ("write", {"filePath": path, "content": "new"}),
        "codex": ("exec_command", {"cmd": f"apply_patch <<'END'\n{patch}\nEND"}),
        "pi": ("write", {"path": name, "content": "new"}),
    }[agent]
    return Reply(calls=[(tool, arguments)])


def uses_sayso(request, tool):
    """A reply that calls one of Sayso's MCP tools, by the name under which the agent offers it."""
    return Reply(calls=[(re.search(rf'"name": "(\w*{tool})"', json.dumps(request.body["tools"]))[1], {})])


def steps(*script):
    """A ModelServer step that plays the script to the agent's main loop. Side requests, as for a title, skip it."""
    left = list(script)

    def reply(request):
        if not request.body.get("tools"):
            return "A title"
        step = left.pop(0) if len(left) > 1 else left[0]
        return step(request) if callable(step) else step

    return reply


def _claude(server):
    quiet = {"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1", "DISABLE_TELEMETRY": "1"}
    return {}, quiet | {"ANTHROPIC_BASE_URL": server.root, "ANTHROPIC_API_KEY": KEY}


def _opencode(server):
    provider = {
        "npm": "@ai-sdk/openai-compatible",
        "options": {"baseURL": server.url},
        "models": {"scripted": {"tool_call": True, "cost": PRICES}},
    }
    settings = {"provider": {"mock": provider}, "enabled_providers": ["mock"], "model": "mock/scripted"}
    files = {
        ".config/opencode/opencode.json": json.dumps(settings | {"autoupdate": False, "share": "disabled"}),
        ".local/share/opencode/auth.json": json.dumps({"mock": {"type": "api", "key": KEY}}),
    }
    return files, {"OPENCODE_DISABLE_AUTOUPDATE": "1", "OPENCODE_DISABLE_MODELS_FETCH": "1"}


def _codex(server):
    settings = f"""
        model = "scripted"
        model_provider = "mock"
        check_for_update_on_startup = false
        analytics.enabled = false
        features.plugins = false
        [model_providers.mock]
        name = "mock"
        base_url = "{server.url}"
        env_key = "OPENAI_API_KEY"
        request_max_retries = 0
        stream_max_retries = 0
    """
    return {".codex/config.toml": settings}, {"OPENAI_API_KEY": KEY}


def _pi(server):
    model = {"id": "scripted", "cost": PRICES | {"cacheRead": 0, "cacheWrite": 0}}
    provider = {"baseUrl": server.url, "api": "openai-completions", "apiKey": KEY, "models": [model]}
    files = {
        ".pi/agent/models.json": json.dumps({"providers": {"mock": provider}}),
        ".pi/agent/settings.json": json.dumps({"defaultProvider": "mock", "defaultModel": "scripted"}),
    }
    return files, {"PI_OFFLINE": "1", "PI_SKIP_VERSION_CHECK": "1", "PI_TELEMETRY": "0"}


_SET_UPS = {"claude": _claude, "opencode": _opencode, "codex": _codex, "pi": _pi}
