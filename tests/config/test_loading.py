import json

import pytest

from sayso import config
from sayso.config.showing import shown
from sayso.core.errors import BadUsage


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[guard]\nwritable_root = []", "guard.writable_root .*config.toml.*Did you mean guard.writable_roots"),
        ("writable_roots = []", "Did you mean guard.writable_roots"),
        ("[Guard]\ndeny = []", "Did you mean guard"),
        ("guard.trash_days = 0", "guard.trash_days .*greater than or equal to 1"),
        ('guard.writable_roots = ["here"]', r"guard.writable_roots.0 .*\): here must be a full path"),
        (r'guard.writable_roots = ["C:\Users"]', "line 1.*single quotes"),
        pytest.param("a = " + "[" * 5000, "not valid TOML", id="deep"),
    ],
)
def test_a_bad_file_is_explained(home, text, message):
    (home / "config.toml").write_text(text)
    with pytest.raises(BadUsage, match=message):
        config.load()


@pytest.mark.parametrize(
    ("variable", "value"),
    [
        ("GAURD__DENY", "[]"),
        ("GUARD__WRITABLE_ROOTS", '["here"]'),
        ("GUARD", '{"trash_days": 0}'),
        ("GUARD__DENY", "["),
    ],
)
def test_a_bad_variable_is_named(monkeypatch, variable, value):
    monkeypatch.setenv(f"SAYSO_{variable}", value)
    with pytest.raises(BadUsage, match=f"SAYSO_{variable}"):
        config.load()


def test_info_says_where_each_value_came_from(home, monkeypatch, sayso):
    (home / "config.toml").write_bytes(b"\xef\xbb\xbf[guard]\r\ntrash_days = 5\r\nbreaker_denials = 4\r\n")
    monkeypatch.setenv("SAYSO_GUARD__BREAKER_DENIALS", "9")
    found = {line["key"]: (line["value"], line["source"]) for line in sayso("info", "guard", "--json").lines}
    assert found["guard.trash_days"] == (5, "file")
    assert found["guard.breaker_denials"] == (9, "SAYSO_GUARD__BREAKER_DENIALS")
    assert found["guard.deny"] == ([], "default")


@pytest.mark.parametrize(
    "text",
    [
        'model.base_url = "https://me:hunter2@host.invalid/v1"',
        'model.base_url = "https://me:hunter2/x@y@host.invalid/v1"',
        'model.worker.base_url = "https://host.invalid/v1?key=hunter2"',
        'model.base_url = "https://host.invalid/v1?user=me@hunter2"',
        'model.api_key_name = "sk-hunter2"',
        'coding.agents.a.keys = ["sk-hunter2"]',
        'inspection.arguments = ["--licence", "hunter2"]',
        'servers.a.url = "https://host.invalid/private_hunter2/mcp"',
        'servers.a.command = ["server", "--token", "hunter2"]',
        'servers.a.command = ["server --token hunter2"]',
        'servers."a.b" = {command = ["server"], environment = {ANYTHING = "hunter2"}}',
    ],
)
def test_info_shows_no_secret(home, text):
    (home / "config.toml").write_text(text)
    settings = [vars(setting) for setting in shown(config.load()) if setting.source == "file"]
    assert "***" in json.dumps(settings) and "hunter2" not in json.dumps(settings)


def test_info_shows_a_keys_name_and_a_plain_address_but_not_the_key(home, monkeypatch, sayso):
    monkeypatch.setenv("MY_KEY", "hunter2")
    monkeypatch.setenv("SAYSO_MCP_TOKEN", "hunter2" * 3)
    (home / "config.toml").write_text('[model]\nbase_url = "http://host.invalid:1/v1"\napi_key_name = "MY_KEY"')
    text = sayso("info").stdout
    assert '"MY_KEY"' in text and '"http://host.invalid:1/v1"' in text and "hunter2" not in text
