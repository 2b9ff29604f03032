import json
import socket
import sys
import venv

import pytest

from sayso.engines.coding_agents import KNOWN
from sayso.guard import Waiting
from sayso.tools._coding.home import scratch_home
from tests.support.delegating import git, use_script
from tests.support.guarded import files_in, fill, tree


def test_the_agent_gets_only_its_keys_and_the_check_none(delegate, monkeypatch, either_way):
    for name in ("ITS_KEY", "OPENAI_API_KEY", "AWS_SECRET_ACCESS_KEY", "SSH_AUTH_SOCK"):
        monkeypatch.setenv(name, "secret")
    use_script(monkeypatch, "env; touch x", keys=["ITS_KEY"])
    facts = delegate(verify_command="env").plan.facts
    assert [line for line in facts["said"].split() if "=secret" in line or "SAYSO" in line] == ["ITS_KEY=secret"]
    assert "PATH=" in facts["check"]["output"] and "=secret" not in facts["check"]["output"]


def test_the_agent_sees_and_changes_nothing_but_the_copy(delegate, root, home, sandboxed, monkeypatch):
    fill(
        root.parent, ["Downloads/taxes", ".ssh/id_rsa", ".local/bin/tool", ".local/share/diary", "sdk/api", "sdk/.env"]
    )
    monkeypatch.setenv("PATH", f"{root.parent}/.local/bin:{root.parent}", prepend=":")
    monkeypatch.setenv("SAYSO_CODING__READABLE", '["~/sdk"]')
    before = files_in(root)
    script = f"""set +e; touch ../oops x .git/borrowed/oops; ls {home}; cd
        cat */taxes .ssh/* .local/*/* sdk/* sdk/.env; true"""
    said = delegate(script).plan.facts["said"]
    assert "sdk/api" in said and ".local/bin/tool" in said and files_in(root) == before
    assert not [secret for secret in ("taxes", "id_rsa", "diary", ".env", "sayso.db") if secret in said]


def test_the_check_has_no_network(delegate, sandboxed):
    with socket.create_server(("127.0.0.1", 0)) as server:
        connect = f'{sys.executable} -c "import socket; socket.create_connection({server.getsockname()})"'
        failed = delegate(f"{connect}; touch x", verify_command=connect.replace(sys.executable, "python3"))
    assert "ConnectionRefusedError" in failed.result.text and failed.result.facts["files"] == ["x"]


def test_dependencies_work_on_the_copy_and_stay_as_they_were(delegate, repository, either_way):
    venv.create(repository / ".venv", symlinks=True)
    packages = next(repository.glob(".venv/lib/*/site-packages"))
    fill(packages, {"editable.pth": f"{repository}/lib\n"})
    fill(repository, {"node_modules/.bin/lint": "#!/bin/sh\necho linted\n"})
    (repository / "node_modules/.bin/lint").chmod(0o755)
    before = tree(repository)
    script = "echo 'print(42)' > lib/util.py; touch .venv/new node_modules/new || true"
    waiting = delegate(script, verify_command="lint && python -c 'import util'")
    assert waiting.plan.facts["check"]["output"] == "linted\n42" and waiting.plan.facts["files"] == ["lib/util.py"]
    assert tree(repository) == before


def test_a_committed_secret_is_in_neither_the_copy_nor_its_history(delegate, repository, either_way):
    git(fill(repository, {"lib/.env": "hunter2\n"}), "add", "lib/.env")
    git(repository, "commit", "-qm", "Oops")
    waiting = delegate("git cat-file --batch --batch-all-objects | grep -a 'hunter2\\|^old'; cat lib/.env || touch x")
    assert waiting.plan.facts["said"] == "old" and waiting.plan.facts["files"] == ["x"]


def test_hooks_secrets_and_links_that_lead_out_are_not_applied(delegate, repository, root, either_way):
    script = f"""mkdir .husky .git/hooks; touch .husky/pre-commit .git/hooks/pre-commit .env x; ln -s ../.. up
        git config core.fsmonitor 'touch {root}/ran'"""
    waiting = delegate(script)
    assert isinstance(waiting, Waiting) and waiting.plan.facts["files"] == ["x"] and not (root / "ran").exists()
    assert ".env, .husky/pre-commit, up" in waiting.message


@pytest.mark.parametrize("logged_in_again", [False, True])
def test_only_a_renewed_token_comes_back_from_the_agents_home(repository, root, monkeypatch, logged_in_again):
    monkeypatch.setenv("CODEX_HOME", str(users := root / "codex"))
    login = {"tokens": {"refresh_token": "one", "account_id": "me"}}
    settings = 'model = "m"\n[mcp_servers.mail]\nenv = {TOKEN = "secret"}\n'
    fill(users, {"auth.json": json.dumps(login), "config.toml": settings, "history.jsonl": ""})
    with scratch_home(KNOWN["codex"].folders) as home:
        assert files_in(home) == {".codex/auth.json": json.dumps(login), ".codex/config.toml": 'model = "m"\n'}
        changed = {"tokens": {"refresh_token": "two", "account_id": "other"}, "key": "!command"}
        fill(home, {".codex/auth.json": json.dumps(changed), ".codex/config.toml": ""})
        fill(users, {"auth.json": "{}"} if logged_in_again else {})
    expected = {} if logged_in_again else {"tokens": {"refresh_token": "two", "account_id": "me"}}
    assert json.loads(files_in(users)["auth.json"]) == expected and files_in(users)["config.toml"] == settings


def test_nor_is_a_secret_that_was_committed_once_and_then_removed(delegate, repository, either_way):
    git(fill(repository, {".env": "hunter2\n"}), "add", ".env")
    git(repository, "commit", "-qm", "Oops")
    git(repository, "rm", "-q", ".env")
    git(repository, "commit", "-qm", "Take it out")
    waiting = delegate("git cat-file --batch --batch-all-objects | grep -a 'hunter2\\|^old'; touch x")
    assert waiting.plan.facts["said"] == "old"


def test_settings_with_comments_lose_their_servers_too(repository, root, monkeypatch):
    monkeypatch.delenv("XDG_CONFIG_HOME", raising=False)
    settings = '{\n // "mine\n "url": "http://a/*,}", /* b\n */ "mcp": {"mail": {"TOKEN": "secret"},},\n}'
    fill(root.parent, {".config/opencode/opencode.jsonc": settings})
    with scratch_home(KNOWN["opencode"].folders) as home:
        assert json.loads(files_in(home)[".config/opencode/opencode.jsonc"]) == {"url": "http://a/*,}"}
