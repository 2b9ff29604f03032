import pytest
from hypothesis import given
from hypothesis import strategies as st

from sayso.core.language import in_users_script, language, language_of
from sayso.core.locales import language_tag, system_language

WRITTEN = {
    "RU": "ru",
    "ru_RU.UTF-8": "ru",
    "zh-CN": "zh",
    "zh_TW": "zh-Hant",
    "zh_HK.Big5": "zh-Hant",
    "zh-Hans-HK": "zh",
    "nb_NO": "no",
    " Auto ": "auto",
}


@pytest.mark.parametrize("written", WRITTEN)
def test_a_language_however_it_is_written(written):
    assert language_tag(written) == language_tag(WRITTEN[written]) == WRITTEN[written]


@given(st.text())
def test_any_text_is_a_language_or_is_refused(written):
    try:
        assert language(language_tag(written)).data
    except ValueError as error:
        assert "cannot hear" in str(error)


@pytest.mark.parametrize(("name", "tag"), [("zh_TW.UTF-8", "zh-Hant"), ("C.UTF-8", "en"), ("zu_ZA", "en")])
def test_the_systems_language(monkeypatch, name, tag):
    monkeypatch.setenv("LC_ALL", name)
    assert system_language() == tag
    assert language("auto").code == tag[:2]


def test_a_script_shared_with_a_known_language_does_not_change_the_language():
    assert language_of("Котра година?", "uk").code == "uk"
    assert language_of("今何時ですか", "ja").code == "ja"
    assert language_of("现在几点", "uk").code == "zh"


def test_only_traditional_users_get_their_text_respelled():
    assert in_users_script("两分钟后 caf\udce9", "zh-Hant") == "兩分鐘後 caf\udce9"
    assert in_users_script("兩分钟", "zh") == "兩分钟"
