"""Settings of memory."""

from pydantic import Field

from sayso.config.section import Section


class MemorySettings(Section):
    private: bool = Field(False, description="Store nothing new. What is already stored can still be recalled.")
    share_with_mcp: bool = Field(False, description="Offer the `recall` tool to MCP clients.")
    window_tokens: int = Field(1500, ge=200, description="How much of the conversation a chat model is shown.")
    model: str = Field(
        "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
        description="The embedding model: a repository on the hub, or a folder.",
    )
