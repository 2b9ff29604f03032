"""What is known about each coding agent, and finding the one that the user means."""

import os
import re
import shutil
from collections.abc import Mapping
from dataclasses import dataclass

from sayso.config.coding import AgentSettings, CodingSettings
from sayso.core.errors import BadUsage, SaysoError


@dataclass(frozen=True)
class Folder:
    """Where an agent keeps files. `variable` moves `usual`, which is relative to the user's home."""

    usual: str
    variable: str
    logins: tuple[str, ...] = ()
    settings: tuple[str, ...] = ()


@dataclass(frozen=True)
class Known:
    title: str
    package: str  # On npm.
    login: str
    keys: tuple[str, ...]
    options: tuple[str, ...]  # Variables that hold no secret.
    folders: tuple[Folder, ...]


_PROVIDER_KEYS = tuple(
    f"{provider}_API_KEY"
    for provider in ("ANTHROPIC", "OPENAI", "GEMINI", "DEEPSEEK", "OPENROUTER", "GROQ", "MISTRAL", "XAI", "OPENCODE")
)

# By the name of its executable.
KNOWN = {
    "claude": Known(
        "Claude Code",
        "@anthropic-ai/claude-code",
        "Run `claude auth login`, or set ANTHROPIC_API_KEY.",
        ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN"),
        ("ANTHROPIC_BASE_URL", "ANTHROPIC_MODEL", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "DISABLE_TELEMETRY"),
        (
            Folder(".claude", "CLAUDE_CONFIG_DIR", (".credentials.json",), ("settings.json", "CLAUDE.md")),
            Folder("", "CLAUDE_CONFIG_DIR", settings=(".claude.json",)),
        ),
    ),
    "opencode": Known(
        "opencode",
        "opencode-ai",
        "Run `opencode auth login`.",
        _PROVIDER_KEYS,
        ("OPENCODE_CONFIG_CONTENT", "OPENCODE_DISABLE_AUTOUPDATE", "OPENCODE_DISABLE_MODELS_FETCH"),
        (
            Folder(".local/share", "XDG_DATA_HOME", ("opencode/auth.json",)),
            Folder(".local/state", "XDG_STATE_HOME", settings=("opencode/model.json",)),
            Folder(
                ".config",
                "XDG_CONFIG_HOME",
                settings=("opencode/opencode.json", "opencode/opencode.jsonc", "opencode/AGENTS.md"),
            ),
        ),
    ),
    "codex": Known(
        "Codex",
        "@openai/codex",
        "Run `codex login`.",
        ("CODEX_API_KEY", "OPENAI_API_KEY"),
        ("OPENAI_BASE_URL",),
        (Folder(".codex", "CODEX_HOME", ("auth.json",), ("config.toml", "AGENTS.md")),),
    ),
    "pi": Known(
        "pi",
        "@earendil-works/pi-coding-agent",
        "Run `pi` and type /login, or set your provider's API key.",
        _PROVIDER_KEYS,
        ("PI_OFFLINE", "PI_SKIP_VERSION_CHECK", "PI_TELEMETRY"),
        (Folder(".pi/agent", "PI_CODING_AGENT_DIR", ("auth.json",), ("settings.json", "models.json", "AGENTS.md")),),
    ),
}

_NETWORK = ("HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "http_proxy", "https_proxy", "no_proxy", "NODE_EXTRA_CA_CERTS")
_LOGGED_OUT = re.compile(
    r"not logged in|/login|\b401\b|unauthori[sz]ed|authentication.(?:failed|required|error)|ProviderAuthError"
    r"|(?:no|invalid|incorrect|missing) (?:x-)?api.key|api.key is (?:missing|invalid)|token (?:has )?expired",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Agent:
    name: str
    program: str  # A full path.
    known: Known | None  # None for one that the user added.
    settings: AgentSettings

    @property
    def title(self) -> str:
        return self.known.title if self.known else self.name

    def variables(self) -> Mapping[str, str]:
        """What it needs of the user's environment, beyond what any program does. Nothing of Sayso's is in it."""
        names = [*_NETWORK, *(self.settings.keys or ())]
        if self.known:
            names += [*self.known.options, *(folder.variable for folder in self.known.folders)]
            names += self.known.keys if self.settings.keys is None else ()
        return {name: os.environ[name] for name in names if name in os.environ} | self.settings.environment

    def failure(self, said: str) -> SaysoError:
        """From the agent's own error. If that means that it is logged out, the message names the fix."""
        said = " ".join(said.split())[-500:]
        if not _LOGGED_OUT.search(said):
            return SaysoError(f"{self.title} failed: {said}")
        fix = self.known.login if self.known else f"Name its key's variable in coding.agents.{self.name}.keys."
        return SaysoError(f"{self.title} is not logged in. {fix}\nIt said: {said}")


def find_agent(name: str | None, settings: CodingSettings) -> Agent:
    """With no name: `coding.agent`, or else the first that is installed, starting with the user's own."""
    names = list(dict.fromkeys([*(name for name, own in settings.agents.items() if own.command), *KNOWN]))
    name = name or settings.agent or next((name for name in names if _locate(name, settings)), None)
    if name is None:
        choices = ", ".join(known.package for known in KNOWN.values())
        raise SaysoError(f"No coding agent is installed. Run `npm install -g` with one of: {choices}.")
    name = name if name in names else name.strip().lower()
    if name not in names:
        raise BadUsage(f"There is no agent called {name}. Use {', '.join(names)}, or set coding.agents.{name}.command.")
    own = settings.agents.get(name, AgentSettings())
    if program := _locate(name, settings):
        return Agent(name, program, KNOWN.get(name), own)
    if own.command:
        raise SaysoError(f"{own.command[0]} is not installed. Install it, or correct coding.agents.{name}.command.")
    raise SaysoError(f"{KNOWN[name].title} is not installed. Run `npm install -g {KNOWN[name].package}`.")


def locate(program: str) -> str | None:
    """The full path of a program that the user's settings name."""
    found = shutil.which(os.path.expanduser(program))  # noqa: PTH111
    # A relative result lies in the working folder, which anyone's repository may be.
    return found if found and os.path.isabs(found) else None  # noqa: PTH117


def _locate(name: str, settings: CodingSettings) -> str | None:
    command = settings.agents[name].command if name in settings.agents else []
    return locate(command[0] if command else name)
