"""What is read from an address. Nothing here connects."""

import pytest

from sayso.config.model import ModelChoice, ModelSettings
from sayso.core.errors import BadUsage
from sayso.engines.chat.endpoint import endpoint


@pytest.fixture(autouse=True)
def keys(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "from-environment")
    monkeypatch.delenv("DEEPSEEK_API_KEY", raising=False)
    monkeypatch.setattr("sayso.engines.keys._from_keyring", {"DEEPSEEK_API_KEY": "from-keyring"}.get)


@pytest.mark.parametrize(
    ("url", "name", "paid", "leaves", "key"),
    [
        ("http://localhost:11434/v1/", "qwen", False, False, None),
        ("http://[::1]:8080/v1", "qwen", False, False, None),
        ("http://localhost:11434/v1", "gpt-oss:120b-cloud", False, True, None),
        ("http://192.168.1.5:1234/v1", "qwen", False, True, None),
        ("HTTPS://API.OpenAI.com/v1", "gpt", True, True, "from-environment"),
        ("https://api.deepseek.com", "deepseek-flash", True, True, "from-keyring"),
        ("https://api.openai.com.example.org/v1", "gpt", True, True, None),
        ("https://api.openai.com@example.org/v1", "gpt", True, True, None),
    ],
)
def test_cost_privacy_and_key(url, name, paid, leaves, key):
    found = endpoint(ModelChoice(base_url=url, name=name))
    assert (found.traits.paid, found.traits.leaves_machine, found.key) == (paid, leaves, key)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"base_url": "https://example.org/v1", "api_key_name": "OPENAI_API_KEY"}, "only to its own provider"),
        ({"base_url": "http://api.openai.com/v1"}, "unencrypted"),
        ({"base_url": "https://example.org/v1", "api_key_name": "LAB_KEY"}, "keyring set sayso LAB_KEY"),
        ({"base_url": "https://api.openai.com/v1", "name": None}, "model.name"),
        ({"base_url": "http://localhost:port/v1"}, "not an address"),
        ({"base_url": "http://"}, "not an address"),
    ],
)
def test_bad_settings_are_explained(settings, cause):
    with pytest.raises(BadUsage, match=cause):
        endpoint(ModelChoice(**{"name": "m"} | settings))


def test_a_worker_shares_the_server_but_not_the_prices_or_another_servers_key():
    chat = {"base_url": "https://example.org", "name": "a", "api_key_name": "K", "prices": {"input": 1, "output": 1}}
    beside = ModelSettings(**chat, worker={"name": "b"}).for_work()
    assert (beside.base_url, beside.name, beside.api_key_name, beside.prices) == ("https://example.org", "b", "K", None)
    assert ModelSettings(**chat, worker={"base_url": "http://localhost"}).for_work().api_key_name is None
