"""The weather now and in the coming days, from Open-Meteo."""

from collections.abc import Mapping
from datetime import date, datetime
from typing import Any, Literal

from pydantic import Field

from sayso.core import phrasing
from sayso.core.language import Language, language
from sayso.guard import Context, Params, Plan, Result, Tool
from sayso.tools import _open_meteo as open_meteo
from sayso.tools._problem import Problem, telling_problems

# Each WMO weather code belongs to the first entry that it does not exceed.
SKIES = (
    (1, "clear"), (2, "partly_cloudy"), (3, "overcast"), (48, "fog"), (57, "drizzle"), (67, "rain"), (77, "snow"),
    (82, "rain"), (86, "snow"), (99, "thunderstorm"),
)  # fmt: skip
FALLING = {"rain": ("drizzle", "rain", "thunderstorm"), "snow": ("snow",)}
DAYS_TOLD_SINGLY = 2


class Weather(Params):
    place: str | None = Field(None, max_length=80, description="A town, perhaps with its region. Unset: the user's.")
    days_ahead: int = Field(0, description="The first day: 0 is today, 1 is tomorrow.")
    days: int = Field(1, ge=1, description="How many days.")
    units: Literal["metric", "imperial"] | None = Field(None, description="Unset: the user's, or else the place's.")


def weather(params: Weather, context: Context) -> Result | Plan:
    plan = open_meteo.ask_first(params, params.place, context) if params.place else None
    return plan or perform(params.model_dump(), context)


@telling_problems
def perform(action: Mapping[str, Any], context: Context) -> Result:
    params, settings = Weather(**action), context.settings.weather
    if not (said := params.place or settings.place):
        raise Problem("which_place")
    if not 0 <= params.days_ahead < open_meteo.FORECAST_DAYS or params.days > open_meteo.FORECAST_DAYS:
        raise Problem("no_forecast")
    place = open_meteo.find_place(said, settings)
    context.check()
    units = params.units or settings.units or ("imperial" if place.country_code == "US" else "metric")
    reach = min(params.days_ahead + params.days, open_meteo.FORECAST_DAYS)
    forecast = open_meteo.forecast(place, reach, units == "imperial", settings)
    if not (days := _days(forecast.daily, params.days_ahead)):
        raise Problem("no_forecast")
    now = {
        "sky": _sky(forecast.current.weather_code),
        "temperature": round(forecast.current.temperature_2m),
        "humidity_percent": round(forecast.current.relative_humidity_2m),
        "wind": round(forecast.current.wind_speed_10m),
    }
    facts = {
        "place": place.name,
        "region": ", ".join(filter(None, (place.admin1, place.country))),
        "units": units,
        "today": forecast.daily.time[0],
        "now": None if params.days_ahead else now,
        "days": days,
    }
    return Result(word(facts, language("en"), []), facts, "Weather data by Open-Meteo.com")


def word(facts: Mapping[str, Any], spoken: Language, about: list[str]) -> str:
    """Starts with what was asked `about`: rain, snow, wind, humidity or the sun."""
    now, days, units, place = facts["now"], facts["days"], facts["units"], facts["place"]

    def when(day: Mapping[str, Any]) -> str:
        return phrasing.on_day(date.fromisoformat(day["date"]), date.fromisoformat(facts["today"]), spoken)

    def degrees(temperature: int) -> str:
        return spoken.say("below_zero" if temperature < 0 else "above_zero", n=abs(temperature))

    def outlook(message: str, period: list[Mapping[str, Any]], **values: str) -> str:
        skies = [day["sky"] for day in period]
        low, high = min(day["low"] for day in period), max(day["high"] for day in period)
        sky = spoken.say(f"sky_{max(skies, key=skies.count)}")
        return spoken.say(message, sky=sky, low=degrees(low), high=degrees(high), place=place, **values)

    said = []
    match about:
        case [("rain" | "snow") as falling, *_]:
            wet = [when(day) for day in days if day["sky"] in FALLING[falling]]
            said.append(
                spoken.say(f"{falling}_expected" if wet else f"no_{falling}", when=phrasing.listed(wet, spoken))
            )
            if len(days) == 1 and days[0]["precipitation_percent"]:
                said.append(spoken.say("precipitation_chance", n=days[0]["precipitation_percent"]))
        case ["wind", *_] if speed := (now["wind"] if now and len(days) == 1 else max(day["wind"] for day in days)):
            said.append(spoken.say(f"wind_{units}", n=speed))
        case ["humidity", *_] if now:
            said.append(spoken.say("humidity", n=now["humidity_percent"]))
        case ["sun", *_] if days[0]["sunrise"] and days[0]["sunset"]:
            rise, fall = (datetime.fromisoformat(days[0][each]).time() for each in ("sunrise", "sunset"))
            times = {"sunrise": phrasing.clock(rise, spoken), "sunset": phrasing.clock(fall, spoken)}
            return phrasing.sentences([spoken.say("sun", place=place, **times)], spoken)
    if now and len(days) == 1:
        sky = spoken.say(f"sky_{now['sky']}")
        said.append(spoken.say("weather_now", degrees=degrees(now["temperature"]), sky=sky, place=place))
        said.append(outlook("weather_day", days, when=when(days[0])))
    elif len(days) <= DAYS_TOLD_SINGLY:
        said.append(outlook("weather_first_day", days[:1], when=when(days[0])))
        said += [outlook("weather_day", [day], when=when(day)) for day in days[1:]]
    else:
        said.append(outlook("weather_days", days))
    return phrasing.sentences(said, spoken)


def _days(daily: open_meteo.Daily, first: int) -> list[dict[str, Any]]:
    rows = list(zip(*vars(daily).values(), strict=False))
    return [
        {
            "date": day,
            "sky": _sky(code),
            "low": round(low),
            "high": round(high),
            "precipitation_percent": chance and round(chance),
            "wind": round(wind or 0),
            "sunrise": sunrise,
            "sunset": sunset,
        }
        for day, code, low, high, chance, wind, sunrise, sunset in rows[first:]
        if None not in (code, low, high)
    ]


def _sky(code: int) -> str:
    return next((sky for last, sky in SKIES if code <= last), "overcast")


tool = Tool("weather", "Give the weather now, or the forecast for the next 16 days.", Weather, weather, perform=perform)
