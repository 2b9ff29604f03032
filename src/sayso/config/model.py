"""Settings of the chat model."""

from typing import Literal

from pydantic import Field

from sayso.config.section import Section


class Prices(Section):
    input: float = Field(ge=0, allow_inf_nan=False, description="US dollars for a million tokens sent.")
    output: float = Field(ge=0, allow_inf_nan=False, description="US dollars for a million tokens received.")


class ModelChoice(Section):
    base_url: str | None = Field(
        None, pattern="^(?i)https?://", description="An OpenAI-compatible server. Unset: the embedded model."
    )
    name: str | None = Field(
        None, description="The server's model. For the embedded one: a .gguf file, or OWNER/REPO/FILE.gguf on the hub."
    )
    provider: Literal["openai", "anthropic"] = Field("openai", description="The protocol that the server speaks.")
    api_key_name: str | None = Field(
        None, description="The environment variable or keyring entry with the key. Unset: the provider's usual one."
    )
    timeout_s: float = Field(30, gt=0, description="How long to wait for the model's next word.")
    prices: Prices | None = Field(None, description="What the model costs. Unset: its published prices.")


class ModelSettings(ModelChoice):
    worker: ModelChoice | None = Field(
        None, description="A stronger model for tools and goals. With only a name, it is on the chat model's server."
    )

    def for_work(self) -> ModelChoice:
        if self.worker is None:
            return self
        if self.worker.model_fields_set & {"base_url", "provider"}:
            return self.worker
        own = {field: getattr(self.worker, field) for field in self.worker.model_fields_set | {"prices"}}
        return self.model_copy(update=own)
