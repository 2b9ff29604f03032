import threading
from contextlib import asynccontextmanager
from datetime import timedelta

import pytest

from sayso.core import events as told
from sayso.ear.heard import NothingHeard
from sayso.memory.turn import ASSISTANT, USER, Turn, now
from sayso.mind.speaking_first import remarks
from tests.support.model_server import ModelServer, Reply
from tests.support.screens import attended, tiny_yolo
from tests.support.waiting import PATIENCE_S, a_while, until

A_WHILE_S = 0.4
ADVICE = "A game, with low health.\n**REMARK:** Drink a potion."


@asynccontextmanager
async def playing(*descriptions, before=None):
    with ModelServer(*descriptions) as eyes:
        vision, watch = {"base_url": eyes.url, "name": "scripted"}, {"every_s": 0.1, "describe_every_s": 0.1}
        async with attended("Fine.", vision=vision, watch=watch, speak_first={}, before=before) as user:
            yield user, eyes.requests


def call(user, on):
    user.talk.desktop.holds.replace("recording", {"call:1": "Zoom"} if on else {})


def remembering(*turns):
    return lambda user: user.shared.memory.add(turns)


async def test_a_remark_is_spoken_as_data_and_the_next_must_wait(screen, logind):
    async with playing(ADVICE) as (user, sent):
        await user.hears("Drink a potion.")
        await user.settle()
        screen[:] = 200
        await until(lambda: len(sent) == 2)
        await a_while(A_WHILE_S)
        assert user.replies == ["Drink a potion."] and user.shared.sight.now() == "A game, with low health."
        assert user.mind._dialogue.history.holds_data and not user.stored


@pytest.mark.parametrize("answer", ["A desktop.", "A desktop.\nREMARK: None."])
async def test_nothing_notable_is_nothing_said(screen, logind, answer):
    async with playing(answer) as (user, _):
        await until(user.shared.sight.now)
        await a_while(A_WHILE_S)
        assert not user.replies


async def test_a_remark_is_not_kept_for_after_a_call(screen, logind):
    in_call = threading.Event()
    async with playing(lambda _: in_call.wait(PATIENCE_S) and ADVICE) as (user, sent):
        await until(lambda: sent)
        call(user, True)
        in_call.set()
        await until(user.shared.sight.now)
        await a_while(0.1)
        call(user, False)
        await a_while(A_WHILE_S)
        assert not user.replies


async def test_a_call_cuts_a_remark_for_good(screen, logind):
    async with playing(ADVICE, before=lambda user: setattr(user, "playing", False)) as (user, _):
        await user.hears_part(3)
        call(user, True)
        await a_while(0.1)
        call(user, False)
        await a_while(0.1)
        assert user.told(told.Interrupted) and user.conversation.settled


async def test_a_call_does_not_cut_a_later_answer(screen, logind):
    async with playing(ADVICE) as (user, _):
        await user.hears("potion")
        await user.settle()
        user.say("Tell me a joke")
        call(user, True)
        await user.hears("Fine.")
        assert not user.told(told.Interrupted)


async def test_it_waits_for_the_user_and_then_is_stale(monkeypatch):
    monkeypatch.setattr(remarks, "STALE_S", 0.3)

    def mid_sentence(user):
        user.shared.memory.add([Turn(USER, "Good night", now() - timedelta(days=2))])
        user.conversation.give_way()

    async with attended(speak_first={}, before=mid_sentence) as user:
        await a_while(2 * A_WHILE_S)
        user.conversation.hear(NothingHeard())
        await a_while(A_WHILE_S)
        assert not user.replies


async def test_a_greeting_after_a_long_absence_comes_once():
    async with attended(speak_first={}, before=remembering(Turn(USER, "Bye", now() - timedelta(days=2)))) as user:
        await user.hears("Welcome back.")
        await until(lambda: user.shared.guard.audit.events(action="remark"))
    async with attended(speak_first={}) as user:
        await a_while(A_WHILE_S)
        assert not user.replies


async def test_a_greeting_after_a_long_lock(logind):
    logind.lock(True)
    async with attended(speak_first={"greet_after_h": 0.1 / 3600}) as user:
        await a_while(A_WHILE_S)
        assert not user.replies
        logind.lock(False)
        await user.hears("Welcome back.")


async def test_a_follow_up_is_on_the_users_own_words_once_and_without_tools(monkeypatch):
    monkeypatch.setattr(remarks, "LONG_LULL_S", 0.05)
    then = now() - timedelta(days=2)
    facts = Turn(USER, "My interview is tomorrow", then, kind="fact"), Turn(ASSISTANT, "A page", then, kind="fact")
    answer = Reply("How did the interview go?", calls=[("timer", {})])
    settings = {"greet_after_h": 0, "every_min": 1e-4}
    async with attended(answer, speak_first=settings, before=remembering(*facts)) as user:
        await user.hears("How did the interview go?")
        await a_while(A_WHILE_S)
        (asked,) = [request for request in user.server.requests if "note:" in str(request.messages)]
        assert "interview" in str(asked.messages) and "tools" not in asked.body
        assert len(user.replies) == 1 and user.shared.guard.audit.summary()["steps"] == 0


async def test_the_detector_can_prompt_a_remark(screen, logind, tmp_path):
    screen[20:60, 20:60, 0] = 255
    watch = {"describe": False, "detector": tiny_yolo(tmp_path / "yolo.onnx")}
    async with attended(watch=watch, speak_first={}) as user:
        await user.hears("I can see: blue thing.")
