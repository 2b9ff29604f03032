"""A name that may be a person's is not sent to the geocoder on the router's word."""

import pytest

from tests.support.conversing import conversing
from tests.support.goals import call
from tests.support.open_meteo import open_meteo  # noqa: F401


def looked_up(server):
    return {query["name"].lower() for query in server.queries if "name" in query}


async def test_a_capable_model_decides(open_meteo):  # noqa: F811
    async with conversing("Where is Sarah?", call("weather", place="Bergen"), "Cold.") as user:
        assert (await user.ask("Weather for Sarah?")).endswith("Where is Sarah?")
        assert (await user.ask("Weather for Bergen?")).endswith("Cold.")
        assert looked_up(open_meteo) == {"bergen"}


@pytest.mark.parametrize("question", ["Weather for {}?", "What about {}?"])
async def test_with_a_small_model_the_user_decides(open_meteo, question):  # noqa: F811
    async with conversing() as user:
        await user.has_small_model()
        await user.ask("Weather in Bergen?")
        assert 'look up "sarah"' in await user.ask(question.format("Sarah"))
        await user.ask("No.")
        await user.ask("And tomorrow?")
        await user.ask("Weather in Bergen?")
        await user.ask(question.format("Portland"))
        assert "in Portland" in await user.ask("Yes.")
        assert looked_up(open_meteo) == {"bergen", "portland"}
