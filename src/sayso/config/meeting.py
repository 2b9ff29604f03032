"""Settings of `sayso meeting`."""

from pathlib import Path

from pydantic import Field

from sayso.config.section import Section, UserPath
from sayso.core import folders


class MeetingSettings(Section):
    folder: UserPath | None = Field(None, description="Where meetings are kept. Unset: `meetings` in Sayso's home.")
    far_side: str | None = Field(
        None, description="Part of the name of an input that carries what the speaker plays. Unset: Linux's monitor."
    )

    @property
    def parent_folder(self) -> Path:
        return self.folder or folders.made_home() / "meetings"
