"""MCP servers whose tools Sayso may use."""

from typing import Self

from pydantic import Field, model_validator

from sayso.config.section import Section


class ServerSettings(Section):
    command: list[str] = Field([], description="The program and arguments that start the server.")
    environment: dict[str, str] = Field({}, description="Variables for that program. It inherits none of your keys.")
    url: str | None = Field(None, pattern="^https?://", description="Or: the address of a running server.")
    api_key_name: str | None = Field(
        None, description="The environment variable or keyring entry with the server's token."
    )
    approved: list[str] = Field([], description='Its tools that need no approval, such as ["Get*"].')
    trusted: bool = Field(False, description="Its output holds no text by strangers, so approvals hold after it.")
    timeout_s: float = Field(60, gt=0, description="How long one call may take.")

    @model_validator(mode="after")
    def _one_way_to_reach_it(self) -> Self:
        if bool(self.command) == bool(self.url):
            raise ValueError("give either command or url")
        return self
