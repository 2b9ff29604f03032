import pytest

from sayso import config
from sayso.memory.long_term import open_memory


@pytest.fixture
def memory():
    return open_memory(config.load())


@pytest.fixture
def index(memory):
    def everything(memory=memory):
        while memory.meanings.index(100):
            pass

    return everything


@pytest.fixture
def found(memory, index):
    """The texts that a search gives, once all is embedded."""

    def search(query, top=1):
        index()
        return [hit.stored.turn.text for hit in memory.search(query, top)]

    return search
