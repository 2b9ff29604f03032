import re
import string
from datetime import date, time

import pytest

from sayso.core import phrasing
from sayso.core.language import codes, language, language_of, main_language

EN, ZH, RU = map(language, ("en", "zh", "ru"))


@pytest.mark.parametrize("code", codes())
def test_every_language_file_is_complete(code):
    spoken = language(code)
    assert {"whisper", "voice"} <= spoken.data["models"].keys()
    for table in ("words", "patterns", "names", "dates", "speech", "messages", "phrases"):
        assert EN.data[table].keys() <= spoken.data[table].keys(), table
    for name in spoken.data["patterns"]:
        assert isinstance(spoken.pattern(name), re.Pattern)


@pytest.mark.parametrize("code", codes())
def test_messages_use_only_the_values_that_they_are_given(code):
    def values(message):
        return {name for _, name, _, _ in string.Formatter().parse(message) if name}

    for key, english in EN.data["messages"].items():
        given = values(english) | ({"hour"} if key.startswith("clock") else set())
        assert "{" not in language(code).say(key, **dict.fromkeys(given, 21))


@pytest.mark.parametrize(
    ("spoken", "text"),
    [(EN, "Yes."), (EN, "yeah, go ahead please"), (EN, "OK!"), (ZH, "好的，执行。"), (ZH, "確認"), (RU, "Да, давай")],
)
def test_a_yes(spoken, text):
    assert spoken.means("yes", text)


@pytest.mark.parametrize(
    ("spoken", "text"),
    [
        *((EN, text) for text in ("yes, but not that", "yesterday", "yes?", "", "thank you", "don't do it", "mm-hm")),
        *((EN, text) for text in ("not okay", "yes, no", "I said yes to him", "yes " * 5000)),
        *((ZH, text) for text in ("不好", "是不是", "好吗", "可以不执行", "嗯")),
        *((RU, text) for text in ("да нет", "да ладно", "дача", "да, но не это")),
    ],
    ids=lambda value: str(getattr(value, "code", value))[:20],
)
def test_not_a_yes(spoken, text):
    assert not spoken.means("yes", text)
    assert not spoken.means("confirm", text)


def test_only_the_distinct_word_confirms():
    assert EN.means("confirm", "Yes, confirm.") and RU.means("confirm", "Подтверждаю")
    assert not any(EN.means("confirm", text) for text in ("yes", "don't confirm", "confirm?"))


def test_a_backchannel_may_be_spelled_in_several_ways():
    assert all(EN.means("backchannel", text) for text in ("Mm-hmm.", "mmhmm", "Uh huh", "okay, okay"))
    assert not EN.means("backchannel", "okay, what about Paris")


@pytest.mark.parametrize(
    ("text", "usual", "code"),
    [
        ("打开 README", "en", "zh"),
        ("открой README", "zh", "ru"),
        ("hello", "ru", "en"),
        ("42", "ru", "ru"),
        ("hallo", "de", "de"),
    ],
)
def test_the_script_tells_the_language(text, usual, code):
    assert language_of(text, usual).code == code


def test_one_foreign_word_does_not_decide_a_whole_text():
    texts = ["Prices. The file is called отчёт.", "Открой файл README", "打开 README", "42"]
    assert [main_language(text, "en").code for text in texts] == ["en", "ru", "zh", "en"]


def test_numbers_agree_with_their_units():
    assert [phrasing.length(60 * n, RU) for n in (1, 2, 11, 21)] == [
        "одна минута", "две минуты", "одиннадцать минут", "двадцать одна минута",
    ]  # fmt: skip
    assert phrasing.length(3660, RU, as_object=True) == "один час одну минуту"
    assert phrasing.length(7320, ZH) == "两小时两分钟"
    assert phrasing.length(61, EN) == "1 minute 1 second"
    assert [phrasing.size(size, RU) for size in (2.5e9, 5e9, 21e6)] == ["2,5 гигабайта", "5 гигабайт", "21 мегабайт"]


def test_clock_times_and_dates():
    assert [phrasing.clock(time(14, 5), each) for each in (EN, ZH, RU)] == [
        "2:05 PM",
        "下午两点零五分",
        "четырнадцать ноль пять",
    ]
    assert phrasing.clock(time(0, 0), EN) == "12 AM"
    assert phrasing.full_date(date(2030, 3, 2), RU) == "суббота, второе марта"
    assert phrasing.full_date(date(2030, 3, 2), ZH, with_year=True) == "二零三零年三月二日，星期六"


@pytest.mark.parametrize(
    ("code", "text", "read"),
    [
        ("en", "$1, $4.99, $1.05 or $2.00", "1 dollar, 4 dollars 99, 1 dollar 5 or 2 dollars"),
        ("en", "$1.5 million, $1,200, $5k", "1.5 million dollars, 1,200 dollars, $5k"),
        ("en", "~5-7 days, 2^10", "about 5 to 7 days, 2 to the power 10"),
        ("en", "2024-03-12, 555-4477, COVID-19", "2024-03-12, 555-4477, COVID-19"),
        ("ru", "1 000 000 ₽, 21%, -22,1 °C, $2", "1000000 рублей, 21 процент, -22,1 градуса, 2 доллара"),
        ("ru", "+7 495 123 45 67", "+7 495 123 45 67"),
        ("zh", "3～5天，50%，22.1°C，¥30", "3到5天，百分之50，22.1摄氏度，30元"),
        ("de", "$5", "$5"),
    ],
)
def test_signs_around_numbers_are_read_as_words(code, text, read):
    assert language(code).as_read(text) == read
