"""What the timer tool can be asked."""

from typing import Annotated, Literal

from pydantic import Field

from sayso.guard import Params

YEAR_S = 366 * 86400


class TimerParams(Params):
    action: Literal["set", "list", "cancel", "pause", "resume", "extend", "shorten", "restart", "move"] = Field(
        "set", description="`extend`, `shorten` and `restart` take `seconds`; `move` gives an alarm a new `at`."
    )
    seconds: int | None = Field(None, ge=1, le=YEAR_S, description="How long from now, or how much to add or take off.")
    at: str | None = Field(
        None, pattern=r"^([01]\d|2[0-3]):[0-5]\d$", description="An alarm's local time, 24-hour HH:MM."
    )
    days_ahead: int | None = Field(None, ge=0, le=366, description="An alarm's day: 1 is tomorrow. Unset: the next.")
    to_days_ahead: int | None = Field(None, ge=0, le=366, description="With `move`: its new day, if that changes.")
    repeat: list[Annotated[int, Field(ge=1, le=7)]] = Field([], description="An alarm's weekdays; Monday is 1.")
    label: str | None = Field(None, max_length=200, description="What it is for.")
    kind: Literal["timer", "alarm", "reminder"] | None = Field(None, description="Unset: any.")
    length: int | None = Field(None, description="Picks the timer that was set for this many seconds.")
    half: Literal["am", "pm"] | None = Field(None, description="Picks the one that is due in this half of the day.")
    either_half: bool = Field(False, description="`at` may also mean twelve hours later, if that fits an alarm.")
    all: bool = Field(False, description="Act on every one that fits, where there are several.")
    replaces: int | None = Field(None, ge=1, le=2**32, description="With `set`: the `id` of one that was set wrongly.")

    @property
    def times(self) -> list[str]:
        """What `at` may mean."""
        hour, _, minute = str(self.at).partition(":")
        return [f"{(int(hour) + later) % 24:02}:{minute}" for later in ((0, 12) if self.either_half else (0,))]

    @property
    def weekdays(self) -> str:
        """`repeat`, as it is stored."""
        return "".join(map(str, sorted(set(self.repeat))))
