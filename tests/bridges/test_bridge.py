"""The real conversation and bridge, with the test playing the agent."""

import asyncio
import time
from contextlib import asynccontextmanager

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sayso.bridges.bridge import Bridge
from sayso.bridges.dialects.protocol import Action, Aside, PassageOver, Prose, Request, TurnOver, Withdrawn
from sayso.config.coding import AgentSettings
from sayso.core import events as told
from sayso.core.errors import SaysoError
from sayso.core.language import codes, language
from sayso.ear.heard import Readiness
from sayso.engines.coding_agents import KNOWN, Agent
from sayso.guard import stopping
from sayso.mind.turn import Turn
from sayso.mouth.speakable import speakable
from tests.support.conversing import talking_to
from tests.support.waiting import until

CLAUDE = Agent("claude", "/bin/claude", KNOWN["claude"], AgentSettings())


class Played:
    def __init__(self, show, code="en", with_audio_path=False):
        self.prompts, self.cancels, self.answers = [], 0, []
        self.bridge = Bridge(CLAUDE, self, code, show, with_audio_path)

    def prompt(self, text):
        self.prompts.append(text)

    def cancel(self):
        self.cancels += 1

    def reports(self, *reports):
        for report in reports:
            self.bridge.hear_agent(report)

    def asks(self, command):
        self.reports(Request(command, Action("run", command), lambda allowed: self.answers.append((command, allowed))))


@asynccontextmanager
async def at_work():
    events = told.Events()
    agent = Played(events.notify)
    async with talking_to(agent.bridge, events) as user:
        user.say("Fix the tests.")
        await until(lambda: agent.prompts)
        await user.silence()
        yield user, agent


def shown(user):
    return "\n".join(event.text for event in user.told(told.Notice | told.Reply))


async def test_only_a_finished_turn_reaches_the_agent():
    agent = Played(print)
    async with talking_to(agent.bridge, told.Events()) as user:
        user.guess("Delete everything")
        await until(lambda: user.conversation.readiness() is Readiness.WAITING)
        assert not agent.prompts
        user.say("Delete everything in the cache.")
        await until(lambda: agent.prompts)
        await user.silence()
        assert agent.prompts == ["Delete everything in the cache."]


async def test_words_during_a_turn_wait_and_none_is_lost():
    async with at_work() as (user, agent):
        user.conversation.type("Then lint.")
        user.conversation.type("Then commit.")
        await user.hears("pass that on")
        assert len(agent.prompts) == 1
        agent.reports(TurnOver())
        assert agent.prompts[1:] == ["Then lint.\nThen commit."]


async def test_prose_is_spoken_as_it_streams_and_an_interruption_stops_only_that():
    async with at_work() as (user, agent):
        user.playing = False
        agent.reports(Prose("I found the cause. It is "))
        await user.hears_part(5)
        user.say("Be quiet.")
        agent.reports(Prose("a typo."), Aside(Action("run", "pytest")))
        assert "a typo." in shown(user) and "$ pytest" in shown(user)
        user.playing = True
        agent.reports(Prose("All green."), TurnOver())
        await user.settle()
        assert user.replies == ["I found the cause. It is ", "All green."]
        assert (agent.cancels, len(agent.prompts)) == (0, 1)


async def test_passages_that_wait_behind_a_cut_one_are_only_shown():
    async with at_work() as (user, agent):
        user.playing = False
        agent.reports(Prose("The first part."), PassageOver(), Prose("The second part."), TurnOver())
        await user.hears_part(3)
        user.say("Stop.")
        await user.settle()
        assert user.replies == ["The first part."] and "The second part." in shown(user)


@pytest.mark.parametrize("speaking", [False, True])
async def test_stop_cancels_the_turn_and_what_was_queued(speaking):
    async with at_work() as (user, agent):
        user.say("Then commit.")
        await user.hears("pass that on")
        if speaking:
            agent.reports(Prose("Working on "))
            await until(lambda: user.told(told.ReplyText)[-1].text == "Working on ")
        user.say("Stop!")
        await user.hears("Cancelled")
        agent.asks("late")
        user.say("Start again.")
        await user.silence()
        agent.reports(TurnOver("aborted"))
        assert (agent.cancels, agent.prompts[1:], agent.answers) == (1, ["Start again."], [("late", False)])
        assert "aborted" not in shown(user)


async def test_a_request_is_read_back_and_takes_the_distinct_word():
    async with at_work() as (user, agent):
        agent.asks("rm -r /srv/old/logs")
        await user.settle()
        assert "rm r srv old logs" in speakable(user.replies[-1]) and "$ rm -r /srv/old/logs" in shown(user)
        assert "Say confirm" in await user.ask("Yes.")
        assert "Say confirm" in await user.ask("Confirm.", began=time.monotonic() - 5)
        assert not agent.answers
        user.say("Confirm.")
        await until(lambda: agent.answers)
        assert (agent.answers, len(agent.prompts)) == ([("rm -r /srv/old/logs", True)], 1)


@pytest.mark.parametrize("command", ["echo > notes", "rm -r build /", "rm -r ../build", "ls " * 30])
def test_a_command_that_words_cannot_convey_is_said_to_need_a_look(command):
    agent = Played(print)
    agent.asks(command)
    assert "check on the screen" in agent.bridge.announcements.get_nowait().text


@pytest.mark.parametrize(("words", "queued"), [("No.", []), ("Stop.", []), ("Use make.", ["Use make."])])
async def test_any_other_answer_declines(words, queued):
    async with at_work() as (user, agent):
        agent.asks("ninja")
        await user.settle()
        user.say(words)
        await until(lambda: agent.answers)
        agent.reports(TurnOver())
        assert (agent.answers, agent.prompts[1:]) == ([("ninja", False)], queued)


async def test_one_confirmation_answers_one_request():
    async with at_work() as (user, agent):
        for command in ("first", "second", "third"):
            agent.asks(command)
        agent.reports(Withdrawn("second"))
        await user.settle()
        assert "third" in await user.ask("Confirm.")
        assert agent.answers == [("first", True)]


async def test_the_kill_file_cancels_the_turn_and_lets_none_begin():
    async with at_work() as (user, agent):
        watching = asyncio.create_task(agent.bridge.obey_kill_file())
        stopping.stop()
        await until(lambda: agent.cancels)
        watching.cancel()
        agent.reports(TurnOver())
        await user.ask("Go on.")
        assert len(agent.prompts) == 1 and "KILL" in shown(user)


async def test_a_failure_is_named_and_ends_the_talk_only_if_the_agent_never_worked():
    async with at_work() as (user, agent):
        with pytest.raises(SaysoError, match="claude auth login"):
            agent.reports(TurnOver("Not logged in"))
        agent.reports(Prose("Hello."), TurnOver("Overloaded"))
        await user.hears("reported an error")
        assert "Claude Code failed: Overloaded" in shown(user)


@pytest.mark.parametrize(("opted_in", "sent"), [(False, "Hi"), (True, "Hi [recording: /a.wav]")])
def test_the_recording_is_named_only_on_request(opted_in, sent):
    agent = Played(print, with_audio_path=opted_in)
    agent.bridge.take(Turn("Hi", "en", audio_path="/a.wav"))
    assert agent.prompts == [sent]


@pytest.mark.parametrize("code", codes())
def test_a_spoken_confirmation_counts_in_every_language(code):
    agent = Played(print, code)
    agent.asks("ls")
    question = agent.bridge.announcements.get_nowait()
    agent.bridge.replied(question.turn, question.text, whole=True)
    agent.bridge.take(Turn(language(code).data["words"]["confirm"][0], code, time.monotonic()))
    assert agent.answers == [("ls", True)]


@given(st.lists(st.sampled_from(["ask", "play", "cut", "end", "prose", "confirm", "yes", "no", "stop", "other"])))
def test_nothing_is_allowed_unheard_and_each_request_is_answered_once(steps):
    agent, asked, heard = Played(lambda _: None), [], ""
    bridge = agent.bridge
    for number, step in enumerate([*steps, "end"]):
        before = len(agent.answers)
        if step == "ask":
            asked.append(f"job{number}x")
            agent.asks(asked[-1])
        elif step in ("end", "prose"):
            agent.reports(TurnOver() if step == "end" else Prose("Words."))
        elif step not in ("play", "cut"):
            turn = Turn(step, "en", time.monotonic(), acted=True)
            said = bridge.take(turn)
            for command, allowed in agent.answers[before:]:
                assert not allowed or (step == "confirm" and command in heard)
            bridge.replied(turn, heard := said, whole=True)
        elif not bridge.announcements.empty():
            announcement = bridge.announcements.get_nowait()
            bridge.replied(announcement.turn, heard := announcement.text * (step == "play"), whole=step == "play")
    assert sorted(command for command, _ in agent.answers) == sorted(asked)
