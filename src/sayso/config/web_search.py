"""Settings of the web_search tool."""

from pydantic import Field

from sayso.config.section import Section


class WebSearchSettings(Section):
    searxng_url: str | None = Field(
        None, pattern="^(?i)https?://", description="A SearXNG server that has JSON on. Unset: DuckDuckGo."
    )
    pages: int = Field(3, ge=0, le=8, description="How many of the top pages to read. 0: only the search's excerpts.")
