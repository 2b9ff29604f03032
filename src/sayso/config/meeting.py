"""Settings of `sayso meeting`."""

from pydantic import Field

from sayso.config.section import Section, UserPath


class MeetingSettings(Section):
    folder: UserPath | None = Field(None, description="Where meetings are kept. Unset: `meetings` in Sayso's home.")
    far_side: str | None = Field(
        None, description="Part of the name of an input that carries what the speaker plays. Unset: Linux's monitor."
    )
