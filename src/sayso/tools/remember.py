"""Keeps a fact in long-term memory."""

from pydantic import Field

from sayso.guard import Context, Params, Result, Tool
from sayso.memory.turn import ASSISTANT, USER, Turn


class Remember(Params):
    text: str = Field(pattern=r"\S", max_length=2000, description="The fact, in the user's words.")


def remember(params: Remember, context: Context) -> Result:
    from sayso.memory.long_term import open_memory

    # What a page or another agent put forward must not pass for the user's word.
    speaker = ASSISTANT if context.caller.tainted or context.caller.face == "mcp" else USER
    fact = Turn(speaker, params.text.strip(), kind="fact")
    open_memory(context.settings).add([fact])
    return Result("I'll remember that.", {"id": fact.id})


tool = Tool("remember", "Keep a fact that the user asks you to remember.", Remember, remember, private=True)
