"""The time and the date, here or in another place."""

from collections.abc import Mapping
from datetime import datetime, timedelta
from typing import Any
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from pydantic import Field

from sayso.core import phrasing
from sayso.core.language import Language, language
from sayso.core.places import known_zone
from sayso.guard import Context, Params, Plan, Result, Tool
from sayso.tools._open_meteo import ask_first, find_place
from sayso.tools._problem import Problem, telling_problems

CENTURY = 36525
_DATE_MESSAGES = {0: "date_today", 1: "date_tomorrow", -1: "date_yesterday"}


class GetTime(Params):
    place: str | None = Field(None, max_length=80, description="A city, a country or a time zone. Unset: here.")
    days_ahead: int = Field(0, ge=-CENTURY, le=CENTURY, description="For another day's date: 1 is tomorrow.")


def get_time(params: GetTime, context: Context) -> Result | Plan:
    plan = ask_first(params, params.place, context) if params.place and not known_zone(params.place) else None
    return plan or perform(params.model_dump(), context)


@telling_problems
def perform(action: Mapping[str, Any], context: Context) -> Result:
    params = GetTime(**action)
    place, zone = _zone_of(params.place, context) if params.place else (None, None)
    then = (datetime.now(zone) + timedelta(params.days_ahead)).astimezone(zone)
    facts = {
        "time": then.isoformat(timespec="seconds"),
        "weekday": f"{then:%A}",
        "zone": str(then.tzinfo),
        "place": place,
        "days_ahead": params.days_ahead,
    }
    return Result(word(facts, language("en"), ["time", "date"]), facts)


def word(facts: Mapping[str, Any], spoken: Language, about: list[str]) -> str:
    then, ahead, place = datetime.fromisoformat(facts["time"]), facts["days_ahead"], facts["place"]
    if "week" in about and not ahead:
        return spoken.say("week_number", n=then.isocalendar().week)
    said = []
    if not ahead and about not in (["date"], ["date", "days"]):
        time = phrasing.clock(then.time(), spoken)
        said.append(spoken.say("time_there" if place else "time_here", time=time, place=place))
    if ahead or "date" in about:
        date = phrasing.full_date(then.date(), spoken, with_year=not ahead or then.year != datetime.now().year)
        if ahead and "days" in about:
            said.append(spoken.say("day_count", days=spoken.say("days", n=abs(ahead))))
        said.append(spoken.say(_DATE_MESSAGES.get(ahead, "date_ahead" if ahead > 0 else "date_past"), date=date))
    return phrasing.sentences(said, spoken)


def _zone_of(said: str, context: Context) -> tuple[str, ZoneInfo]:
    if known := known_zone(said):
        name, zone = known
    else:
        place = find_place(said, context.settings.weather)
        name, zone = place.name, place.timezone or ""
    try:
        return name, ZoneInfo(zone)
    except (ZoneInfoNotFoundError, ValueError):
        raise Problem("unknown_zone", place=name) from None


tool = Tool("get_time", "Tell the time and date, here or in another city.", GetTime, get_time, perform=perform)
