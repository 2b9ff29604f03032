"""Settings of the chat model."""

from typing import Literal

from pydantic import Field

from sayso.config.section import Section


class ModelSettings(Section):
    base_url: str | None = Field(
        None, pattern="^https?://", description="An OpenAI-compatible server. Unset: the embedded model."
    )
    name: str | None = Field(
        None, description="The server's model. For the embedded one: a .gguf file, or OWNER/REPO/FILE.gguf on the hub."
    )
    provider: Literal["openai", "anthropic"] = Field("openai", description="The protocol that the server speaks.")
    api_key_name: str | None = Field(
        None, description="The environment variable or keyring entry with the key. Unset: the provider's usual one."
    )
    timeout_s: float = Field(30, gt=0, description="How long to wait for the model's next word.")
