"""The official client, connected to Sayso's server in this process."""

from contextlib import asynccontextmanager, closing

from mcp import Client, types

from sayso.mcp.running import Running
from sayso.mcp.server import build_server


def accept(answer):
    return types.ElicitResult(action="accept", content={"approve": answer})


@asynccontextmanager
async def connected(guard, *answers, mode="auto"):
    """The user gives `answers` in turn, and `client.questions` keeps what was asked. With none, it cannot elicit."""
    questions = []

    async def user(context, params):
        questions.append(params.message)
        return answers[len(questions) - 1]

    with closing(Running()) as running:
        server = build_server(guard, running)
        async with Client(server, mode=mode, elicitation_callback=user if answers else None) as client:
            client.questions = questions
            yield client
