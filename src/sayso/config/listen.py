"""Settings of the `listen` tool."""

from pydantic import Field

from sayso.config.section import Section


class ListenSettings(Section):
    allow_agents: bool = Field(False, description="Let MCP clients and goals open the microphone with `listen`.")
