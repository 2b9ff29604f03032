"""Settings of the router."""

from typing import Annotated

from pydantic import Field, StringConstraints

from sayso.config.section import Section

Phrase = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200)]


class RouterSettings(Section):
    phrases: dict[str, Annotated[list[Phrase], Field(max_length=200)]] = Field(
        default_factory=dict,
        max_length=50,
        description="Your own example sentences, under the name of a tool, or under `chat` for what needs no tool.",
    )
    model: str = Field(
        "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
        description="The embedding model: a repository on the hub, or a folder.",
    )
