"""Settings of inspect_application."""

from pydantic import Field

from sayso.config.section import Section


class InspectionSettings(Section):
    enabled: bool = Field(False, description="Allow inspect_application.")
    binary: str = Field("rea", min_length=1, description="REA's command-line program: a name on PATH, or a path.")
    arguments: list[str] = Field(
        ["analyze", "{target}", "--json"], description="Its arguments, with {target} and, if wanted, {goal}."
    )
    timeout_s: float = Field(600, gt=0, description="How long it may take.")
    keep_copy: bool = Field(False, description="Keep the quarantined copy, for as long as the trash is kept.")
    judge: bool = Field(False, description="Have the judge (coding.judge) check that the evidence answers the goal.")
