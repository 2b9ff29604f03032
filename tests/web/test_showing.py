"""From events to lines, and from words and sound to a face."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sayso.core import events as told
from sayso.web import face
from sayso.web.backlog import Backlog


def lines_after(*events):
    backlog = Backlog()
    for event in events:
        backlog.forget() if event == "forget" else backlog.take(event)
    return backlog.before()


def test_a_reply_that_is_cut_by_typing_stays_one_line():
    reply, typed = lines_after(
        told.ReplyText("One "),
        told.ReplyText("two"),
        told.Typed("wait"),
        told.Reply("One two", []),
        told.Interrupted("One"),
    )
    assert (reply["text"], reply["heard"], reply["growing"], typed["text"]) == ("One two", 3, False, "wait")


def test_cutting_a_reply_that_has_no_words_yet_does_not_mark_the_one_before():
    (reply,) = lines_after(told.Reply("Whole.", []), told.State("idle"), told.Interrupted(""))
    assert "heard" not in reply


def test_a_reply_that_failed_does_not_swallow_the_next():
    lines = lines_after(told.ReplyText("Bro"), told.State("idle"), told.ReplyText("Next"))
    assert [line["text"] for line in lines] == ["Bro", "Next"]


def test_a_reply_under_way_does_not_bring_back_what_was_forgotten():
    lines = lines_after(told.ReplyText("It is "), "forget", told.ReplyText("quince"), told.Reply("It is quince", []))
    assert [line["kind"] for line in lines] == ["forgotten"]


EVENTS = [
    *("forget", told.Typed("a"), told.Notice("b\udcff"), told.ReplyText("c"), told.Reply("c", [])),
    *(told.Interrupted(""), told.State("idle"), told.Latency(0, 0, 0, 0)),
]


@given(st.lists(st.sampled_from(EVENTS)))
def test_ids_are_consecutive_and_at_most_one_line_grows(events):
    lines = lines_after(*events)
    assert [line["id"] - lines[0]["id"] for line in lines] == list(range(len(lines)))
    assert sum(bool(line.get("growing")) for line in lines) <= 1
    assert all(line["kind"] == "reply" for line in lines if {"heard", "latency"} & line.keys())


@pytest.mark.parametrize(
    ("reply", "mood"),
    [
        ("Sorry, I can't do that.", "sorry"),
        ("Hello! I can't wait.", "happy"),
        ("Wow, that is far.", "surprised"),
        ("It can't be undone. Shall I go ahead?", "curious"),
        ("It is three o'clock.", "calm"),
        ("抱歉，我没找到。", "sorry"),
        ("Поздравляю!", "happy"),
        ("Сейчас пять градусов.", "calm"),
    ],
)
def test_mood(reply, mood):
    assert face.mood(reply, "en") == mood


def test_a_caption_is_the_sentence_being_said():
    assert face.caption("First one. It is 3.14 or") == "It is 3.14 or"
    assert face.caption("第一句。第二句。") == "第二句。"
    assert face.caption("word " * 100 + "end").startswith("…word word")
    assert len(face.caption("长" * 500)) < 50


def test_the_mouth_opens_with_loudness():
    levels = [face.openness(loudness, 12) for loudness in (0, 0.002, 0.03, 0.1, 1)]
    assert levels == sorted(levels) and levels[:2] == [0, 0] and 0 < levels[2] < levels[3] < levels[4] == 1
