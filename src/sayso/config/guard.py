"""Settings of the guard."""

from pathlib import Path
from typing import Annotated

import platformdirs
from pydantic import AfterValidator, Field

from sayso.config.section import Section, UserPath


def _absolute(path: Path) -> Path:
    if not path.is_absolute():
        raise ValueError(f"{path} must be a full path, or start with ~")
    return path


FullPath = Annotated[UserPath, AfterValidator(_absolute)]


def _personal_folders() -> list[Path]:
    kinds = ("downloads", "documents", "desktop", "pictures", "music", "videos")
    found = (getattr(platformdirs, f"user_{kind}_path")() for kind in kinds)
    # A desktop with one of these switched off points it at the home folder.
    return [folder for folder in found if folder != Path.home()]


class StandingApproval(Section):
    tool: str = Field(description="The tool's name.")
    folder: FullPath | None = Field(None, description="Only plans that stay inside this folder. Unset: every plan.")


class GuardSettings(Section):
    writable_roots: list[FullPath] = Field(
        default_factory=_personal_folders,
        description="The only folders in which tools change files. Unset: Downloads, Documents, Desktop and media.",
    )
    deny: list[str] = Field(
        [], description="Globs that tools may neither read nor write, besides keys, .env files and browser profiles."
    )
    approvals: list[StandingApproval] = Field(
        [], description='Plans that need no approval, such as {tool = "organize_files", folder = "~/Downloads"}.'
    )
    programs: list[str] = Field(
        [], description="More programs for run_shell. Each use counts as irreversible, and needs the sandbox."
    )
    trash_days: int = Field(30, ge=1, description="How long removed and replaced files are kept, and undo works.")
    audit_days: int = Field(365, ge=1, description="How long a run and its events stay in the audit.")
    breaker_denials: int = Field(3, ge=1, description="This many identical denials trip the circuit breaker.")
    breaker_window_s: float = Field(60, gt=0, description="The seconds within which those denials are counted.")
