"""Voice and the guard."""

import asyncio
import time

import pytest

from sayso.core import events as told
from sayso.core.language import language
from sayso.mind import question
from sayso.store import database
from sayso.store.timers import Timer, Timers
from tests.support.conversing import conversing
from tests.support.goals import call
from tests.support.guarded import YES, files_in, fill, root  # noqa: F401
from tests.support.waiting import until

say = language("en").say
TIDY = "Tidy my downloads."
MESSY = {"a.pdf": "a.pdf", "b.jpg": "b.jpg"}
TIDIED = {"Documents/a.pdf": "a.pdf", "Images/b.jpg": "b.jpg"}


@pytest.fixture
def downloads(root):  # noqa: F811
    return fill(root, MESSY)


async def test_tidy_yes_undo(downloads):
    async with conversing() as user:
        assert (await user.ask(TIDY)).endswith(f"move 2 files and make 2 folders. {say('ask_yes')}")
        assert files_in(downloads) == MESSY
        assert say("done_undoable") in await user.ask("Yes.")
        assert files_in(downloads) == TIDIED
        assert "Undone" in await user.ask("Undo that.")
        assert files_in(downloads) == MESSY
        assert await user.ask("Undo that.") == say("nothing_to_undo")
        assert user.server.requests == []


async def test_undo_does_not_reach_past_a_timer_to_the_files(downloads):
    async with conversing() as user:
        for text in (TIDY, "Yes.", "Set a timer for ten minutes.", "Undo that."):
            await user.ask(text)
        assert files_in(downloads) == TIDIED


async def test_a_guess_at_yes_approves_nothing(downloads):
    async with conversing() as user:
        await user.ask(TIDY)
        user.guess("Yes")
        await asyncio.sleep(0.1)
        await user.ask("Yes, but not the pictures.")
        await user.ask("Yes.")
        assert files_in(downloads) == MESSY


async def test_no_counts_in_the_middle_of_the_question(downloads):
    async with conversing() as user:
        user.playing = False
        user.say(TIDY)
        await user.hears(say("ask_yes"))
        user.say("No.")
        user.playing = True
        await user.hears(say("left_as_is"))
        assert (files_in(downloads), user.shared.guard.waiting()) == (MESSY, [])


async def test_okay_during_the_question_lets_it_play_on(downloads):
    async with conversing() as user:
        user.playing = False
        user.say(TIDY)
        await user.hears(say("ask_yes"))
        user.say("Okay.")
        user.playing = True
        await user.settle()
        assert files_in(downloads) == MESSY
        await user.ask("Okay.")
        assert files_in(downloads) == TIDIED


async def test_a_yes_that_began_too_early_gets_the_question_again(downloads):
    async with conversing() as user:
        early = time.monotonic()
        await user.ask(TIDY)
        assert say("ask_yes") in await user.ask("Yes.", began=early)
        assert files_in(downloads) == MESSY
        await user.ask("Yes.")
        assert files_in(downloads) == TIDIED


async def test_okay_to_a_ringing_timer_is_no_approval(downloads):
    async with conversing() as user:
        await user.ask(TIDY)
        Timers(database.connect()).save(Timer("timer", due=time.time(), length=60))
        await user.hears("Time's up")
        await user.settle()
        assert say("ask_yes") in await user.ask("Okay.")
        assert files_in(downloads) == MESSY


async def test_silence_leaves_the_plan_waiting(downloads, monkeypatch):
    monkeypatch.setattr(question, "OPEN_S", 0.1)
    async with conversing() as user:
        await user.ask(TIDY)
        await user.hears(say("approval_expired"))
        await user.settle()
        assert await user.ask("Yes.") == "Hello there."
        assert (files_in(downloads), len(user.shared.guard.waiting())) == (MESSY, 1)


async def test_a_plan_settled_elsewhere_ends_the_question(downloads):
    async with conversing() as user:
        await user.ask(TIDY)
        user.shared.guard.settle(*user.shared.guard.waiting(), True, YES)
        await until(lambda: not user.mind.takes_as_answer("no"))
        assert await user.ask("No.") == "Hello there."
        assert files_in(downloads) == TIDIED


@pytest.mark.parametrize("again", [False, True], ids=["first put", "repeated"])
async def test_a_plan_settled_elsewhere_silences_the_question(downloads, again):
    async with conversing() as user:
        if again:
            await user.ask(TIDY)
        user.playing = False
        user.say("Say that again." if again else TIDY)
        await user.hears_part(10)
        user.shared.guard.settle(*user.shared.guard.waiting(), True, YES)
        await user.settle()
        (cut,) = user.told(told.Interrupted)
        assert len(cut.heard) <= 10
        assert not user.speaker.in_use


async def test_a_model_that_says_yes_approves_nothing(downloads):
    trash = call("files", action="trash", path=downloads / "a.pdf")
    async with conversing(trash, "Yes. Confirm.") as user:
        user.routes("Bin it.", "files")
        assert say("ask_yes") in await user.ask("Bin it.")
        await user.ask("What time is it?")
        assert files_in(downloads) == MESSY
        assert "Yes. Confirm." not in user.replies


async def test_a_models_plan_is_approved_in_mid_goal(downloads):
    async with conversing(call("files", action="trash", path=downloads / "a.pdf"), "It's in the trash.") as user:
        user.routes("Bin it.", "files")
        await user.ask("Bin it.")
        assert (await user.ask("Yes.")).endswith("It's in the trash.")
        assert files_in(downloads) == {"b.jpg": "b.jpg"}
