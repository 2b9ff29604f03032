"""The goal loop over a scripted model."""

import json
from contextlib import asynccontextmanager

from sayso.app.chat import open_chat
from sayso.config.goal import GoalSettings
from sayso.config.model import ModelChoice
from sayso.engines.chat.prices import price_of
from sayso.mind.goal import Worker
from tests.support.model_server import ModelServer, Reply


def call(tool, **arguments):
    return Reply(calls=[(tool, json.loads(json.dumps(arguments, default=str)))])


@asynccontextmanager
async def scripted_worker(guard, *script, model=None, **limits):
    with ModelServer(*script) as server:
        choice = ModelChoice(**{"base_url": server.url, "name": "scripted"} | (model or {}))
        async with open_chat(choice, "en", print) as chat:
            yield Worker(chat, price_of(choice, chat), guard, GoalSettings(**limits)), server


class Person:
    """Gives one answer to every question, and remembers the questions."""

    def __init__(self, answer):
        self.answer, self.asked = answer, []

    async def __call__(self, waiting, tainted):
        self.asked.append((waiting.tool, tainted))
        return self.answer
