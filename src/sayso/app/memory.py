"""Long-term memory for the faces."""

from sayso.config.settings import Settings
from sayso.memory.long_term import open_memory

__all__ = ["hidden_from_mcp", "open_memory"]


def hidden_from_mcp(settings: Settings) -> set[str]:
    """The tools that would refuse an MCP client, and so should not be listed."""
    return {"forget"} if settings.memory.share_with_mcp else {"forget", "recall"}
