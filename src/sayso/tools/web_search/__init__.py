"""Searching the web, and reading the top pages."""

from collections.abc import Mapping
from typing import Any

from pydantic import Field

from sayso.core.errors import BadUsage
from sayso.guard import Context, Params, Plan, Result, Tier, Tool
from sayso.guard.outcomes import plural
from sayso.tools._problem import telling_problems


class WebSearch(Params):
    query: str = Field(max_length=400, description="What to search for.")


def web_search(params: WebSearch, context: Context) -> Result | Plan:
    # Without characters that do not show, so that the user approves all that is sent.
    query = "".join(filter(str.isprintable, " ".join(params.query.split())))
    if not query:
        raise BadUsage("The query is empty.")
    if context.caller.tainted:
        return Plan(f'Search the web for "{query}".', action={"query": query}, detail=query, harmless=True)
    return perform({"query": query}, context)


@telling_problems
def perform(action: Mapping[str, Any], context: Context) -> Result:
    from sayso.tools._stoppable import finish
    from sayso.tools.web_search.reading import research

    engine, sources = finish(research(action["query"], context.settings.web_search), context)
    sites = ", ".join(dict.fromkeys(source.site for source in sources))
    return Result(
        f"{engine} found {plural(len(sources), 'source')}: {sites}.",
        {"query": action["query"], "engine": engine, "sources": [vars(source) for source in sources]},
        "\n\n".join(f"{source.title} ({source.url})\n{source.text}" for source in sources),
    )


tool = Tool(
    "web_search",
    "Search the web and read the top pages. Gives passages with their sources.",
    WebSearch,
    web_search,
    Tier.UNDOABLE,
    untrusted=True,
    perform=perform,
)
