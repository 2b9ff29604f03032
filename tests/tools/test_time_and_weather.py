# ruff: noqa: F811
from datetime import datetime, timedelta

import pytest

from sayso.core.language import language, language_of
from sayso.guard import Caller, Done, Failed
from sayso.mind.wording import word_outcome
from tests.support.open_meteo import open_meteo  # noqa: F401


def test_the_time_in_a_well_known_city_needs_no_network(open_meteo, call):
    there = datetime.fromisoformat(call("get_time", place="tokyo").result.facts["time"])
    assert there.utcoffset() == timedelta(hours=9) and abs(there - datetime.now().astimezone()) < timedelta(seconds=5)
    assert open_meteo.queries == []


def test_other_towns_are_looked_up(open_meteo, call):
    assert call("get_time", place="portland maine").result.facts["zone"] == "America/New_York"
    assert call("get_time", place="Narnia").message == "I can't find a place called Narnia."


def test_the_question_decides_between_time_and_date(call):
    now, weekday = call("get_time"), f"{datetime.now():%A}"
    assert weekday not in word_outcome(now, language("en"), "what time is it")
    assert word_outcome(now, language("en"), "what day is it").startswith(f"It's {weekday},")
    assert weekday in word_outcome(now, language("en"), "which day of the week is it")
    assert f"week {datetime.now().isocalendar().week} " in word_outcome(now, language("en"), "what week is it")


@pytest.mark.parametrize(
    ("asked", "params", "answer"),
    [
        ("weather in Bergen", {"place": "bergen"}, "It's minus 1 degree, with clear skies in Bergen. Today, clear"),
        (
            "will it rain",
            {"place": "bergen", "days_ahead": 1},
            "Expect rain tomorrow. The chance of precipitation is 80",
        ),
        ("will it snow", {"place": "bergen", "days": 16}, "No snow is expected. Mostly clear skies"),
        ("when is sunset", {"place": "bergen"}, "Sunrise is at 8:05 AM, and sunset at 4:30 PM"),
        ("какой ветер", {"place": "самаре"}, "Ветер 22 километра в час. Сейчас минус 1 градус, в городе Самара ясно."),
        ("三亚明天天气", {"place": "三亚", "days_ahead": 1}, "明天有雨，三亚最高两度，最低零下三度。"),
    ],
)
def test_the_answer_comes_first(open_meteo, call, asked, params, answer):
    assert word_outcome(call("weather", **params), language_of(asked, "en"), asked).startswith(answer)


@pytest.mark.parametrize(
    ("place", "latitude"), [("Portland", "45.5"), ("Portland, Maine", "43.7"), ("portland me", "43.7")]
)
def test_a_region_picks_among_namesakes(open_meteo, call, place, latitude):
    call("weather", place=place)
    assert (open_meteo.queries[-1]["latitude"], open_meteo.queries[-1]["temperature_unit"]) == (latitude, "fahrenheit")


def test_the_settings_give_the_place_and_the_units(open_meteo, sayso, home):
    assert "weather.place" in sayso("run", "weather", "--json", status=1).lines[0]["error"]
    (home / "config.toml").write_text('[weather]\nplace = "Portland"\nunits = "metric"')
    result = sayso("run", "weather", "--json").lines[0]["result"]
    assert (result["place"], result["units"]) == ("Portland", "metric")


@pytest.mark.parametrize("days_ahead", [-1, 15, 16])
def test_days_with_no_forecast(open_meteo, call, days_ahead):
    assert call("weather", place="Bergen", days_ahead=days_ahead).result.facts["problem"] == "no_forecast"


@pytest.mark.parametrize("fault", [(400, '{"error": true, "reason": "No."}'), (200, "<html>Sign in"), (200, "[]")])
def test_a_bad_reply_is_told_in_the_users_language(open_meteo, call, fault):
    open_meteo.fault = fault
    assert word_outcome(call("weather", place="Bergen"), language("ru")) == language("ru").say("open_meteo_failed")


def test_no_network(open_meteo, call):
    open_meteo.shutdown()
    open_meteo.server_close()
    outcome = call("weather", place="Bergen")
    assert isinstance(outcome, Failed) and "Check the network" in outcome.message


@pytest.mark.parametrize("tool", ["weather", "get_time"])
def test_after_untrusted_text_a_place_is_sent_only_on_a_yes(open_meteo, guard, tool):
    caller = Caller("mcp", tainted=True)
    waiting = guard.call(tool, {"place": "Bergen"}, caller)
    assert "Bergen" in waiting.message and open_meteo.queries == []
    assert guard.settle(waiting, True, caller).result.facts["place"] == "Bergen"
    assert isinstance(guard.call("get_time", {"place": "Tokyo"}, caller), Done)


def test_the_units_asked_for_win(open_meteo, call):
    assert call("weather", place="Portland", units="metric").result.facts["units"] == "metric"
