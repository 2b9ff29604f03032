"""How a tool is declared."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Generic, TypeVar, cast

from pydantic import BaseModel, ConfigDict, ValidationError

from sayso.core.errors import BadUsage
from sayso.guard.plan import Convert, Plan, Tier

if TYPE_CHECKING:
    from sayso.guard.context import Context

P = TypeVar("P")


class Params(BaseModel):
    """A tool's parameters. Give each a `description`: models and the manual show it."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)


@dataclass(frozen=True)
class Result:
    summary: str  # One line of English.
    facts: Mapping[str, Any] = field(default_factory=dict)  # JSON values, for programs and for other languages.
    text: str = ""  # A longer form for the terminal, made of the facts.
    ok: bool = True


@dataclass(frozen=True)
class Tool(Generic[P]):
    name: str
    description: str
    params: type[P] | Mapping[str, Any]  # A Params class; or a JSON schema, and then `run` gets a dict.
    run: Callable[[P, Context], Result | Plan]  # Changes nothing but Sayso's own small state.
    tier: Tier = Tier.FREE  # The highest that its plans reach.
    untrusted: bool = False  # Its output holds what others wrote: pages, documents, file names.
    private: bool = False  # Its arguments and summaries stay out of the audit.
    # Carries out an approved action. A plan that it returns needs an approval of its own.
    perform: Callable[[Mapping[str, Any], Context], Result | Plan] | None = None
    # Writes the output of a Convert step to the given path.
    convert: Callable[[Convert, str, Context], None] | None = None
    # Cleans up after a plan whose steps all ran, or that was declined or has expired.
    release: Callable[[Plan], None] | None = None

    @property
    def schema(self) -> dict[str, Any]:
        if isinstance(self.params, Mapping):
            return dict(self.params)
        return cast(type[Params], self.params).model_json_schema()

    def validate(self, arguments: Mapping[str, Any]) -> P:
        if isinstance(self.params, Mapping):
            import jsonschema
            import referencing

            # An empty registry, so that a `$ref` in another server's schema fetches nothing.
            validator = jsonschema.validators.validator_for(self.params)(self.params, registry=referencing.Registry())
            problems = [(error.absolute_path, error.message) for error in validator.iter_errors(arguments)]
            if not problems:
                return cast(P, dict(arguments))
        else:
            try:
                return cast(P, cast(type[Params], self.params).model_validate(arguments))
            except ValidationError as invalid:
                problems = [
                    (error["loc"], "there is no such parameter" if error["type"] == "extra_forbidden" else error["msg"])
                    for error in invalid.errors()
                ]
        reasons = (f"{'.'.join(map(str, where))}: {why}" if where else why for where, why in problems)
        raise BadUsage(f"Bad parameters for {self.name}. {'; '.join(reasons)}")
