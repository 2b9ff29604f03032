from datetime import date, timedelta

import pytest
from babel.dates import get_day_names
from hypothesis import given, settings
from hypothesis import strategies as st

from sayso.core import phrasing
from sayso.core.language import codes, language, language_of
from sayso.core.places import known_zone
from sayso.core.templates import spell
from sayso.mind.parsing.clock import take_clock
from sayso.mind.parsing.days import take_day, take_days, take_weekdays
from sayso.mind.parsing.lengths import take_lengths
from sayso.mind.parsing.plain import plain

WEDNESDAY = date(2030, 1, 2)


def read(text):
    spoken = language_of(text, "en")
    return plain(text, spoken), spoken


def seconds(text):
    return [length.seconds for length in take_lengths(*read(text))[0]]


def times(text):
    text, spoken = read(text)
    return " ".join(f"{each:%H:%M}" for each in take_clock(text, text, spoken)[0])


@pytest.mark.parametrize(
    ("text", "expected"),
    {
        "An hour and a half.": 5400, "half an hour": 1800, "two and a half minutes": 150, "1,000 seconds": 1000,
        "a quarter of an hour": 900, "ninety-five seconds": 95, "a hundred and twenty seconds": 120, "1.5 hrs": 5400,
        "thirty second timer": 30, "1 minute thirty second timer": 90, "ＴＥＮ　ＭＩＮＵＴＥＳ": 600, "5min": 300,
        "an hour twenty": 4800, "1h30": 5400, "two minutes thirty": 150, "2 and 1/2 minutes": 150,
        "an hour and a quarter": 4500, "на час с четвертью": 4500, "на час с половиной": 5400,
        "一个半小时": 5400, "半个钟头": 1800, "两分半": 150, "一刻钟": 900, "一小时零五分钟": 3900, "十分鐘": 600,
        "полтора часа": 5400, "полчаса": 1800, "1,5 минуты": 90, "на час двадцать минут": 4800, "полторы минуты": 90,
    }.items(),
)  # fmt: skip
def test_lengths(text, expected):
    assert seconds(text) == [expected]


@given(st.integers(1, 86399), st.sampled_from(codes()), st.booleans())
def test_a_length_that_sayso_says_is_read_back(length, code, as_object):
    assert seconds(phrasing.length(length, language(code), as_object)) == [length]


@given(st.integers(1, 400))
def test_any_number_of_minutes_in_words(number):
    assert seconds(f"{spell(number, 'cardinal', 'en')} minutes") == [60 * number]


@given(st.times(), st.sampled_from(codes()))
def test_a_clock_time_that_sayso_says_is_read_back(at, code):
    said = phrasing.clock(at, language(code))
    assert f"{at:%H:%M}" in times(f"в {said}" if code == "ru" else said)


@pytest.mark.parametrize(
    ("text", "expected"),
    {
        "6.30 a.m.": "06:30", "615am": "06:15", "seven": "07:00 19:00", "quarter to one pm": "12:45", "noon": "12:00",
        "midnight": "00:00", "half past eleven at night": "23:30", "wake me at six": "06:00", "18:20": "18:20",
        "half six": "06:30 18:30", "take 2 pills": "",
        "ten to twelve in the morning": "11:50", "ten to midnight": "23:50", "в 11 дня": "11:00", "в 2:10 дня": "14:10",
        "25:00": "", "7:75": "", "晚上八点半": "20:30", "中午十二点": "12:00", "早上差五分八点": "07:55",
        "полвосьмого утра": "07:30", "без четверти девять вечера": "20:45", "в час дня": "13:00",
    }.items(),
)  # fmt: skip
def test_clock_times(text, expected):
    assert times(text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    {
        "the day after tomorrow": 2, "on Friday": 2, "next Wednesday": 7, "last Monday": -2, "two weeks ago": -14,
        "January twenty-first": 19, "February 30th": None, "下周一": 5, "大后天": 3, "十一月一号": 303,
        "the day before yesterday": -2, "what a day": None, "这周一": -2,
        "послезавтра": 2, "через неделю": 7, "восьмого марта": 65, "в 2 дня": None,
    }.items(),
)  # fmt: skip
def test_days(text, expected):
    text, spoken = read(text)
    assert take_day(text, WEDNESDAY, spoken)[0] == expected


@given(st.dates(date(2024, 1, 1), date(2040, 1, 1)), st.integers(0, 364), st.sampled_from(codes()))
def test_a_day_that_sayso_says_is_read_back(today, ahead, code):
    spoken = language(code)
    said = phrasing.on_day(today + timedelta(ahead), today, spoken)
    assert take_day(plain(said, spoken), today, spoken)[0] == ahead


@given(st.sets(st.integers(1, 7), min_size=2), st.sampled_from(codes()))
def test_the_weekdays_that_sayso_says_are_read_back(weekdays, code):
    spoken = language(code)
    said = phrasing.listed((phrasing.on_weekday(each, spoken) for each in sorted(weekdays)), spoken)
    assert take_weekdays(plain(said, spoken), spoken)[0] == sorted(weekdays)


@given(st.integers(0, 6), st.integers(1, 6))
def test_a_span_of_weekdays_may_pass_sunday(first, more):
    names = get_day_names(locale="en")
    found, _ = take_weekdays(*read(f"{names[first]} through {names[(first + more) % 7]}"))
    assert found == sorted((first + ahead) % 7 + 1 for ahead in range(more + 1))


SCRAPS = """0 00 7 12 24 29 31 60 999999999999999 1.5 1,000 7:30 7.5.1 ٣ ² ½ - : a an half quarter past to and hours
    minutes second am pm days weeks ago next last friday weekend every except february was th 点 半 分 小时 周5 到 2月
    号 天后 без часа минут через назад февраля среду по кроме"""


@settings(max_examples=600)
@given(
    st.lists(st.sampled_from(SCRAPS.split()) | st.text(max_size=2), max_size=8),
    st.sampled_from(["", " "]),
    st.sampled_from(codes()),
    st.dates(date(2024, 1, 1), date(2040, 1, 1)),
)
def test_any_jumble_is_read_within_bounds(scraps, joint, code, today):
    spoken = language(code)
    text = plain(joint.join(scraps), spoken)
    lengths, rest = take_lengths(text, spoken)
    assert all(length.seconds >= 0 for length in lengths) and len(rest) <= len(text)
    assert len(take_clock(text, text, spoken)[0]) <= 2
    assert all(abs(day) < 10**7 for day in (take_days(text, today, spoken)[0] or ())[:1])
    assert set(take_weekdays(text, spoken)[0] or ()) <= set(range(1, 8))


@pytest.mark.parametrize(
    ("place", "zone"),
    {
        "sao paulo": "America/Sao_Paulo", "Japan": "Asia/Tokyo", "Europe/Paris": "Europe/Paris",
        "北京": "Asia/Shanghai", "東京": "Asia/Tokyo", "нью йорке": "America/New_York",
        "японии": "Asia/Tokyo", "UTC": "UTC",
    }.items(),
)  # fmt: skip
def test_zones(place, zone):
    assert known_zone(place)[1] == zone


def test_a_country_with_several_zones_has_none():
    assert known_zone("Australia") is None
