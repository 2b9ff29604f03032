"""Settings of Sayso's own MCP server."""

from pydantic import Field

from sayso.config.section import Section


class McpSettings(Section):
    hide: list[str] = Field([], description='Tools that MCP clients can neither see nor call, such as ["run_*"].')
