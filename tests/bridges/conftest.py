import os

import pytest

from tests.support import stand_in_agent
from tests.support.delegating import sandboxed  # noqa: F401


@pytest.fixture
def received(tmp_path, monkeypatch):
    """Puts a stand-in `claude` on PATH, and gives the turns that it has received."""
    stand_in_agent.install(tmp_path)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("AGENT_LOG", str(tmp_path / "log"))
    return lambda: [entry["text"] for entry in stand_in_agent.logged(tmp_path / "log")]
