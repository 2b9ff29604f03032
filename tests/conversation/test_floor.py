from hypothesis import given
from hypothesis import strategies as st

from sayso.conversation.floor import (
    Answer,
    Cut,
    Hush,
    Idle,
    Listening,
    News,
    NoTurn,
    Overlapping,
    Pause,
    Prepare,
    Replying,
    ReplyOver,
    Resume,
    Said,
    Sound,
    Withdraw,
    Words,
    step,
)


def run(*inputs):
    state, effects = Idle(), []
    for heard in inputs:
        state, more = step(state, heard)
        effects += more
    return state, effects


def test_a_turn_is_prepared_on_a_guess_and_answered_when_it_ends():
    assert run(Sound(), Words("hi"), Said("hi"), ReplyOver()) == (Idle(), [Prepare("hi"), Answer("hi")])


def test_a_cough_only_pauses_the_reply():
    assert run(Said("hi"), Sound(), NoTurn()) == (Replying("hi"), [Answer("hi"), Pause(), Resume()])


def test_words_cut_the_reply():
    assert run(Said("hi"), Sound(), Said("wait"))[1] == [Answer("hi"), Pause(), Cut(), Answer("wait")]


def test_a_turn_taken_too_soon_is_joined_to_its_second_half():
    _, effects = run(Said("I want"), Sound(too_soon=True), Words("some"), Said("some tea"))
    assert effects[2:] == [Withdraw(), Prepare("I want some"), Answer("I want some tea")]


def test_the_first_half_is_still_answered_if_the_second_comes_to_nothing():
    assert run(Said("I want"), Sound(too_soon=True), Words("some"), NoTurn())[1][-1] == Answer("I want")


def test_news_never_takes_the_floor_from_anyone():
    for state in (Listening(), Replying("hi"), Overlapping("hi", False)):
        assert step(state, News()) == (state, [])


INPUTS = st.sampled_from([Sound(), Sound(True), Words("a"), Said("b"), NoTurn(), Hush(), News(), ReplyOver()])


@given(st.lists(INPUTS, max_size=40))
def test_there_is_one_reply_at_most_and_it_never_sounds_while_the_user_speaks(inputs):
    state, reply = Idle(), None
    for heard in inputs:
        if heard == ReplyOver():
            reply = None
        elif heard == News() and state == Idle():
            reply = "playing"
        state, effects = step(state, heard)
        for effect in effects:
            assert (reply is None) == isinstance(effect, Answer | Prepare)
            reply = {Answer: "playing", Resume: "playing", Pause: "paused"}.get(type(effect))
        assert reply == {Replying: "playing", Overlapping: "paused"}.get(type(state))
    assert step(step(state, NoTurn())[0], ReplyOver())[0] == Idle()
