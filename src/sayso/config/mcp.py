"""Settings of MCP."""

from sayso.config.section import Section


class McpSettings(Section):
    pass
