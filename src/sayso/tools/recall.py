"""Searches long-term memory."""

from pydantic import Field

from sayso.core.errors import Denied
from sayso.guard import Context, Params, Result, Tool
from sayso.guard.outcomes import plural


class Recall(Params):
    query: str = Field(description='What to look for. It may name a speaker or a time, such as "last Tuesday".')
    top: int = Field(5, ge=1, le=50, description="How many turns to return.")


def recall(params: Recall, context: Context) -> Result:
    from sayso.memory.long_term import open_memory

    if context.caller.face == "mcp" and not context.settings.memory.share_with_mcp:
        raise Denied("Memory is not shared with MCP clients. The user can turn on memory.share_with_mcp.")
    turns = [hit.stored.turn for hit in open_memory(context.settings).search(params.query, params.top)]
    return Result(
        f"Found {plural(len(turns), 'turn')}.",
        {"hits": [turn.record() for turn in turns]},
        "\n".join(turn.line() for turn in turns),
    )


tool = Tool("recall", "Search past conversations, facts and meetings.", Recall, recall, untrusted=True, private=True)
