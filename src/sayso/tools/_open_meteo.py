"""Open-Meteo's place search and forecast."""

import functools
from collections.abc import Mapping
from typing import Any, TypeVar

from pydantic import BaseModel

from sayso.config.weather import WeatherSettings
from sayso.core.language import language_of
from sayso.core.places import name_key, spellings
from sayso.guard import Context, Plan
from sayso.tools._problem import Problem

TIMEOUT_S = 6
LONGEST_REGION = 2  # words
FORECAST_DAYS = 16

T = TypeVar("T", bound=BaseModel)


class Place(BaseModel, defer_build=True):
    name: str
    latitude: float
    longitude: float
    timezone: str | None = None
    population: int = 0
    country_code: str = ""
    country: str = ""
    admin1: str = ""


class Found(BaseModel, defer_build=True):
    results: list[Place] = []


class Current(BaseModel, defer_build=True):
    temperature_2m: float
    relative_humidity_2m: float
    wind_speed_10m: float
    weather_code: int


class Daily(BaseModel, defer_build=True):
    """A value is null on days that a weather model does not reach."""

    time: list[str]
    weather_code: list[int | None]
    temperature_2m_min: list[float | None]
    temperature_2m_max: list[float | None]
    precipitation_probability_max: list[float | None]
    wind_speed_10m_max: list[float | None]
    sunrise: list[str | None]
    sunset: list[str | None]


class Forecast(BaseModel, defer_build=True):
    current: Current
    daily: Daily


def ask_first(params: BaseModel, place: str, context: Context) -> Plan | None:
    """After untrusted text, a name that a model wrote could carry private words out."""
    if not context.caller.tainted or place == context.settings.weather.place:
        return None
    return Plan(f"Look up the place {place!r} online.", action=params.model_dump(), detail=repr(place), harmless=True)


def find_place(said: str, settings: WeatherSettings) -> Place:
    """Speech has no comma in "Portland Maine", so failing the whole name, its last words are tried as a region."""
    language = language_of(said, "en")
    words = said.replace(",", " ").split()
    near_miss = None
    for cut in range(len(words), max(len(words) - LONGEST_REGION - 1, 0), -1):
        region, exact = name_key(" ".join(words[cut:]), language), []
        for name in spellings(" ".join(words[:cut]), language):
            places = _get(
                settings.geocoding_url, {"name": name, "count": 20, "language": language.locale}, Found
            ).results
            places = [
                place
                for place in places
                if not region or any(_names(region, each) for each in (place.admin1, place.country, place.country_code))
            ]
            exact += [place for place in places if name_key(place.name, language) == name_key(name, language)]
            near_miss = near_miss or next(iter(places), None)
        if exact:
            return max(exact, key=lambda place: place.population)
        if near_miss:
            return near_miss
    raise Problem("unknown_place", place=said)


def forecast(place: Place, days: int, imperial: bool, settings: WeatherSettings) -> Forecast:
    query = {
        "latitude": place.latitude,
        "longitude": place.longitude,
        "current": ",".join(Current.model_fields),
        "daily": ",".join(name for name in Daily.model_fields if name != "time"),
        "timezone": "auto",
        "forecast_days": days,
        "temperature_unit": "fahrenheit" if imperial else "celsius",
        "wind_speed_unit": "mph" if imperial else "kmh",
    }
    return _get(settings.forecast_url, query, Forecast)


def _names(said: str, region: str) -> bool:
    """In full, or in two letters as in "VA" and "NY"."""
    key = name_key(region, language_of(region, "en"))
    return said == key or (len(said) == 2 and key[:1] == said[0] and said[1] in key[1:])


@functools.cache
def _client() -> Any:
    """One for the process, since loading the certificates takes longer than a request."""
    import httpx2

    return httpx2.Client(timeout=TIMEOUT_S)


def _get(url: str, query: Mapping[str, Any], shape: type[T]) -> T:
    import httpx2

    try:
        reply = _client().get(url, params=query)
        return shape.model_validate_json(reply.raise_for_status().content)
    except (httpx2.TransportError, httpx2.InvalidURL):
        raise Problem("open_meteo_down") from None
    except (httpx2.HTTPError, ValueError):
        raise Problem("open_meteo_failed") from None
