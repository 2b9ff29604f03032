import time
from datetime import timedelta

import pytest

from sayso.config.memory import MemorySettings
from sayso.engines.embedder import embedder
from sayso.memory.long_term import Memory
from sayso.memory.turn import Turn, now

SAID = [
    "My sister's name is Ana.",
    "I am allergic to peanuts.",
    "The boiler was serviced by Hartley and Sons.",
    "Мою кошку зовут Муся.",
    "我的护照在蓝色抽屉里。",
    "My brother's name is Tom.",
]


def ago(days, text, speaker="user", **more):
    return Turn(speaker, text, now() - timedelta(days), **more)


@pytest.fixture(autouse=True)
def past(memory):
    memory.add([ago(60 - number, text) for number, text in enumerate(SAID)])


@pytest.mark.parametrize(("query", "number"), [("servicing", 2), ("кошка", 3), ("护照", 4), ("HARTLEY", 2)])
def test_words_are_found_before_anything_is_embedded(memory, query, number):
    assert memory.search(query, 1)[0].stored.turn.text == SAID[number]


@pytest.mark.parametrize(
    ("query", "number"), [("food I can't eat", 1), ("where is my passport", 4), ("What is my sister's name?", 0)]
)
def test_meaning_is_found(found, query, number):
    assert found(query) == [SAID[number]]


@pytest.mark.parametrize("query", ['"boiler', "boiler AND NOT (", "words:boiler* NEAR/2 ^-", "boiler'; --\0\ud800"])
def test_operators_are_text(found, query):
    assert found(query) == [SAID[2]]


def test_a_query_with_no_words_finds_nothing(found):
    assert found('"*"') == found("") == []


def test_an_answer_is_found_by_the_question_before_it(memory, found):
    memory.add([ago(9, "What did you call the new puppy?", "Ben"), ago(9, "Biscuit!", "Cleo")])
    assert "Biscuit!" in found("What is Cleo's puppy called?", 2)


def test_speakers_and_dates_choose_between_like_turns(memory, found):
    memory.add([ago(30, "I had soup for lunch.", "Ben"), ago(20, "I had pasta for lunch.", "Анна")])
    memory.add([ago(1, "I had rice for lunch.", "Cleo")])
    assert found("What did Ben have for lunch?") == found("lunch 30 days ago") == ["I had soup for lunch."]
    assert found("что было на обед у Анны") == ["I had pasta for lunch."]
    assert "rice" in memory.for_prompt("What did we talk about yesterday?")


@pytest.mark.parametrize(
    ("old", "new", "query"),
    [
        ("My locker code is 4417", "Actually, my locker code is now 9921", "what is my locker code?"),
        ("I live in Leeds", "I live in Bristol now", "Where do I live?"),
        ("My favourite colour is blue", "My favourite colour is green, not blue", "favourite colour"),
        ("Я живу в Казани", "Теперь я живу в Перми", "где я живу"),
    ],
)
def test_a_correction_wins(memory, found, old, new, query):
    memory.add([ago(9, old, kind="fact"), ago(2, new, kind="fact")])
    assert found(query) == [new]
    assert memory.for_prompt(query).endswith(f"{new}</data>")


def test_the_prompt_gets_dated_memories_only_when_they_help(memory, index):
    question = "What am I allergic to?"
    memory.add([ago(3, question)])
    index()
    reminder = memory.for_prompt(question)
    assert SAID[1] in reminder and f"{now() - timedelta(59):%Y-%m-%d}" in reminder and question not in reminder
    assert memory.for_prompt(question, {SAID[1]}) == ""
    for unrelated in ("What's the capital of France?", "Tell me a joke", "yes", "今天天气怎么样"):
        assert memory.for_prompt(unrelated) == ""


def test_meetings_are_searchable(memory, found):
    memory.keep_line("them", "The launch moves to the autumn.", "Planning")
    assert found("when is the launch") == ["The launch moves to the autumn."]
    assert "(Planning)" in memory.for_prompt("When is the launch?")


def test_another_model_indexes_again_in_the_background(index):
    index()
    other = Memory(MemorySettings(), "en", embedder("sentence-transformers/all-MiniLM-L6-v2"))
    assert other.search("peanuts", 1)[0].stored.turn.text == SAID[1]
    with other.indexing():
        while other.meanings.backlog():
            time.sleep(0.05)
    assert other.search("food I can't eat", 1)[0].similarity > 0.2
    assert other.archive.count() == len(SAID)


def test_words_still_work_when_the_model_is_missing(tmp_path, index, caplog):
    index()
    offline = Memory(MemorySettings(), "en", embedder(str(tmp_path)))
    assert offline.meanings.index(10, threads=2) == 0
    assert SAID[1] in offline.for_prompt("am I allergic")
    assert "by its words alone" in caplog.text
