import pytest
from hypothesis import given
from hypothesis import strategies as st

from sayso.core.language import codes, language
from sayso.mind.question import OPEN_S, WINDOW_S, Question
from sayso.mind.turn import Turn

ENDED = 100.0


def asked(text="Do you want that?", final=False, whole=True, clock=lambda: ENDED):
    question, carrier = Question(text, language("en"), final, clock), Turn("tidy up", "en")
    question.put(carrier)
    question.replied(carrier, whole)
    return question


def said(text, at=ENDED + 1):
    return Turn(text, "en", spoken_at=at)


@pytest.mark.parametrize(
    ("turn", "verdict"),
    [
        (said("Yes, please."), "yes"),
        (said("Да."), "yes"),
        (said("yes", at=None), "yes"),
        (said("yes", ENDED - 0.01), "again"),
        (said("yes", ENDED + WINDOW_S + 1), "again"),
        (said("Yes?"), "again"),
        (said("no", ENDED - 5), "no"),
        (said("yes, but not the pictures"), "other"),
        (said("yesterday"), "other"),
    ],
)
def test_verdicts(turn, verdict):
    assert asked().judge(turn) == verdict


def test_what_is_final_takes_the_distinct_word():
    assert [asked(final=True).judge(said(text)) for text in ("yes", "confirm")] == ["again", "yes"]


def test_a_question_that_was_cut_off_takes_only_a_typed_yes():
    assert [asked(whole=False).judge(said("yes", at)) for at in (ENDED + 1, None)] == ["again", "yes"]


def test_its_own_last_words_do_not_approve():
    assert asked("The agent says: run it, yes").judge(said("Yes.")) == "other"


def test_it_expires():
    now = [ENDED]
    question = asked(clock=lambda: now[0])
    assert not question.expired
    now[0] += OPEN_S + 1
    assert question.expired
    assert question.judge(said("yes", at=None)) == "again"


@pytest.mark.parametrize("code", codes())
@pytest.mark.parametrize("message", ["ask_yes", "ask_confirm", "agent_asks"])
def test_no_question_ends_in_words_that_approve(code, message):
    spoken = language(code)
    words = spoken.words(spoken.say(message, agent="Pi", request="ls"))
    # The last few words, even if the very last are lost.
    endings = [" ".join(words[start:end]) for end in range(len(words) - 1, len(words) + 1) for start in range(end)]
    assert [ending for ending in endings if spoken.means("yes", ending)] == []


@given(st.lists(st.sampled_from(["played", "cut", "ring", "other turn"]), max_size=5), st.floats(-30, 30))
def test_a_spoken_yes_counts_only_straight_after_the_whole_question(happenings, delay):
    question = Question("Do you want that?", language("en"), False, lambda: ENDED)
    for happening in happenings:
        turn = Turn("what time is it" if happening == "other turn" else "", "en")
        if happening in ("played", "cut"):
            question.put(turn)
        question.replied(turn, whole=happening != "cut")
    counts = happenings[-1:] == ["played"] and ENDED <= ENDED + delay <= ENDED + WINDOW_S
    assert (question.judge(said("yes", ENDED + delay)) == "yes") == counts
