"""Settings of the weather tool."""

from typing import Literal

from pydantic import Field

from sayso.config.section import Section


class WeatherSettings(Section):
    place: str | None = Field(None, description='Where you are, such as "Portland, Maine". Unset: you must say.')
    units: Literal["metric", "imperial"] | None = Field(None, description="Unset: those of the place asked about.")
    forecast_url: str = Field(
        "https://api.open-meteo.com/v1/forecast", pattern="^https?://", description="Open-Meteo's forecast API."
    )
    geocoding_url: str = Field(
        "https://geocoding-api.open-meteo.com/v1/search", pattern="^https?://", description="Open-Meteo's place search."
    )
