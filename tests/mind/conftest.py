import pytest
from huggingface_hub.constants import HF_HOME

from sayso.core import folders

CACHES = folders.cache().parent


@pytest.fixture(autouse=True)
def same_models(monkeypatch):
    """A test with a scratch home folder still finds the models that were downloaded."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(CACHES))
    monkeypatch.setenv("HF_HOME", HF_HOME)
