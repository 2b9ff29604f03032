"""Settings of watching the screen, and of speaking first."""

import re
from datetime import time
from typing import Annotated, Self

from pydantic import AfterValidator, Field, model_validator

from sayso.config.section import Section, UserPath


def clock_times(span: str) -> tuple[time, time]:
    """`22:00-8:00` as its two ends."""
    if not (found := re.fullmatch(r"\s*(\d\d?):(\d\d)\s*[-–—]\s*(\d\d?):(\d\d)\s*", span)):
        raise ValueError("write it like 22:00-08:00")
    hour, minute, end_hour, end_minute = map(int, found.groups())
    return time(hour, minute), time(0 if end_hour == 24 else end_hour, end_minute)


def _checked_span(span: str) -> str:
    if span and len(set(clock_times(span))) == 1:
        raise ValueError("the start and the end must differ")
    return span


class WatchSettings(Section):
    enabled: bool = Field(False, description="Watch the screen during `sayso talk`.")
    screen: int | None = Field(None, ge=1, description="Which screen, counted from 1. Unset: all of them.")
    region: tuple[int, int, int, int] | None = Field(
        None, description="Only this part of it: [left, top, width, height] in pixels."
    )
    every_s: float = Field(2, ge=0.1, le=3600, description="The time between screenshots.")
    describe: bool = Field(True, description="Send a changed picture to the vision model. Off: only the detector runs.")
    change: float = Field(0.02, gt=0, le=1, description="The share of the picture that must change before it is sent.")
    describe_every_s: float = Field(30, ge=0.1, le=86400, description="The least time between two pictures sent.")
    budget_usd: float = Field(0.5, ge=0, description="The most that descriptions may cost in one `sayso talk`.")
    detector: UserPath | None = Field(None, description="A YOLO model in ONNX format, which finds objects locally.")
    objects: tuple[str, ...] = Field((), description="The detector's classes that matter. Empty: all of them.")
    confidence: float = Field(0.5, gt=0, le=1, description="How sure the detector must be.")
    assume_unlocked: bool = Field(False, description="Watch even where Sayso cannot tell whether the screen is locked.")

    @model_validator(mode="after")
    def _can_see(self) -> Self:
        if self.enabled and not (self.describe or self.detector):
            raise ValueError("with describe off, watching needs a detector")
        if self.region and min(self.region[2:]) < 1:
            raise ValueError("the region's width and height must be at least 1")
        return self


class SpeakFirstSettings(Section):
    enabled: bool = Field(False, description="Let Sayso speak without being spoken to.")
    quiet_hours: Annotated[str, AfterValidator(_checked_span)] = Field(
        "22:00-08:00", description="When it never does, in local time. Empty: no such hours."
    )
    every_min: float = Field(
        10, gt=0, le=10080, description="The least time between remarks. It doubles with each one that is ignored."
    )
    notable: str = Field(
        "an error, a warning, or a moment in a game where advice would help",
        min_length=1,
        max_length=1000,
        description="What on a watched screen deserves a remark.",
    )
    greet_after_h: float = Field(8, ge=0, description="Greet you after an absence of this many hours. 0: never.")
    follow_up: bool = Field(True, description="Ask, once, about something that you had Sayso remember.")
