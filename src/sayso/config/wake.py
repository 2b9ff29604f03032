"""Settings of the wake word."""

from pydantic import Field

from sayso.config.section import Section


class WakeSettings(Section):
    sensitivity: float = Field(
        0.5, ge=0, le=1, description="Raise it if Sayso misses you; lower it if it wakes unasked."
    )
    follow_up_s: float = Field(6, ge=0, le=60, description="How long after a reply you can go on without the word.")
    earcons: bool = Field(True, description="Play a short sound on waking, and on going back to sleep.")
