from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sayso.memory.dates import mention

FRIDAY = date(2025, 6, 13)


@pytest.mark.parametrize(
    ("text", "first", "last"),
    [
        ("what did I say last Tuesday?", "06-03", "06-03"),
        ("on Tuesday", "06-10", "06-10"),
        ("yesterday's meeting", "06-12", "06-12"),
        ("last week", "06-02", "06-08"),
        ("three days ago", "06-10", "06-10"),
        ("a few days ago", "06-09", "06-12"),
        ("what did we plan in May about the trip", "05-01", "05-31"),
        ("on the 3rd of May", "05-03", "05-03"),
        ("May the twenty-first", "05-21", "05-21"),
        ("on Feb 7, 2025", "02-07", "02-07"),
        ("2025-02-07", "02-07", "02-07"),
        ("что я говорил в прошлый вторник", "06-03", "06-03"),
        ("в среду", "06-11", "06-11"),
        ("два дня назад", "06-11", "06-11"),
        ("что было в мае на даче", "05-01", "05-31"),
        ("третьего мая", "05-03", "05-03"),
        ("позавчера", "06-11", "06-11"),
        ("我上周二说了什么", "06-03", "06-03"),
        ("上星期二", "06-03", "06-03"),
        ("上周说的", "06-02", "06-08"),
        ("两天前", "06-11", "06-11"),
        ("五月三号的会", "05-03", "05-03"),
        ("2025年3月", "03-01", "03-31"),
    ],
)
def test_days_are_found(text, first, last):
    assert [str(day) for day in mention(text, "en", FRIDAY).spans[0]] == [f"2025-{first}", f"2025-{last}"]


def test_last_tuesday_is_either_one_except_in_chinese():
    assert [first.day for first, _ in mention("last Tuesday", "en", FRIDAY).spans] == [3, 10]
    assert [first.day for first, _ in mention("上周二", "en", FRIDAY).spans] == [3]


def test_the_language_setting_brings_its_own_calendar():
    assert mention("vor drei Tagen", "de", FRIDAY).spans[0][0] == date(2025, 6, 10)
    assert mention("yesterday", "de", FRIDAY).spans[0][0] == date(2025, 6, 12)


@pytest.mark.parametrize("text", ["May I ask", "it may rain", "I sat in the sun", "a marching band", "мама дома", ""])
def test_other_words_are_not_dates(text):
    assert mention(text, "en", FRIDAY) is None


@given(
    st.lists(
        st.sampled_from(["31", "0", "9999999999", "Feb", "years ago", "月", "года назад", "²", "1900"]) | st.text()
    )
)
def test_any_text_gives_spans_in_order(parts):
    when = mention(" ".join(parts), "xx", FRIDAY)
    assert when is None or (when.spans and all(first <= last for first, last in when.spans))
