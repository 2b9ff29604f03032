import json
from contextlib import asynccontextmanager

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sayso import config
from sayso.bridges.choosing import open_agent
from sayso.bridges.pane import find_pane
from sayso.bridges.screen import Screen
from sayso.bridges.typist import literal
from sayso.core import events as told
from sayso.core.errors import SaysoError
from tests.support.agents import steps, use_mock
from tests.support.conversing import talking_to
from tests.support.model_server import ModelServer
from tests.support.tmux import private_tmux
from tests.support.waiting import until


@pytest.fixture
def tmux(received, tmp_path):
    with private_tmux(tmp_path) as tmux:
        yield tmux


@asynccontextmanager
async def typing_into(tmux, agent="claude", ready=">"):
    tmux("send-keys", "-t", "%0", agent, "Enter")
    await until(lambda: ready in tmux("capture-pane", "-pt", "%0"))
    events = told.Events()
    async with open_agent("tmux:%0", config.load(), events.notify) as mind, talking_to(mind, events) as user:
        yield user


async def test_words_arrive_as_they_are_and_in_that_pane_only(tmux, received):
    async with typing_into(tmux) as user:
        tmux("split-window", "-d", "cat")
        tmux("set-option", "-w", "synchronize-panes", "on")
        for text in ("Enter", "-t C-c $(id) #{pane_id} 你好;", "!ls\nnow"):
            await user.ask(text)
        assert received() == ["Enter", "-t C-c $(id) #{pane_id} 你好;", '"!ls now"']
        assert tmux("display-message", "-pt", "%1", "#{cursor_x},#{cursor_y}") == "0,0\n"
        assert not tmux("list-buffers")


@pytest.mark.parametrize(("pane", "reason"), [("%0", "running bash, not an agent"), ("%7", "Cannot reach")])
async def test_a_pane_with_no_agent_is_refused(tmux, pane, reason):
    await until(lambda: "bash" in tmux("capture-pane", "-p"))
    with pytest.raises(SaysoError, match=reason):
        async with open_agent(f"tmux:{pane}", config.load(), print):
            pass


@pytest.mark.parametrize("signal", ["terminate", "suspend"])
async def test_nothing_goes_into_the_shell_that_the_agent_leaves(tmux, signal):
    async with typing_into(tmux) as user:
        getattr(user.mind._pane._agent[1], signal)()
        await until(lambda: "bash" in tmux("display-message", "-p", "#{pane_current_command}"))
        assert "didn't type" in await user.ask("touch wrong")
        assert "wrong" not in tmux("capture-pane", "-p")


async def test_nothing_goes_into_a_question(tmux, received):
    async with typing_into(tmux) as user:
        await user.ask("ask")
        for words in ("1", "Yes.", "Stop."):
            assert "didn't type" in await user.ask(words)
        assert received() == ["ask"]


async def test_a_question_that_comes_up_after_the_look_gets_no_key(tmux, received, monkeypatch):
    monkeypatch.setattr("sayso.bridges.typist.ECHO_S", 0.3)
    async with typing_into(tmux) as user:
        assert "didn't type" in await user.ask("race")
        assert "proceed" in tmux("capture-pane", "-p") and not received()


async def test_tmux_drops_a_key_if_the_pane_has_changed_since_the_look(tmux, received):
    async with typing_into(tmux):
        pane = await find_pane("%0", ["claude"])
        seen = await pane.look()
        tmux("send-keys", "ask", "Enter")
        await until(lambda: "proceed" in tmux("capture-pane", "-p"))
        assert not await pane.paste("\r", seen, as_keys=True)
        assert received() == ["ask"] and not tmux("list-buffers")


async def test_words_wait_for_a_busy_agent_and_stop_interrupts_it(tmux, received):
    async with typing_into(tmux) as user:
        await user.ask("work")
        user.say("Then lint.")
        await user.hears("pass that on")
        assert received() == ["work"]
        tmux("send-keys", "Escape", "C-u")
        await user.settle()
        await user.ask("work")
        assert await user.ask("Stop.") == "Cancelled."
        await user.ask("Rest.")
        assert received() == ["work", "Then lint.", "work", "Rest."]


async def test_a_real_agent_takes_the_turn(tmp_path, monkeypatch):
    with ModelServer(steps("Hello.")) as server:
        use_mock("pi", server, tmp_path, monkeypatch)
        with private_tmux(tmp_path) as tmux:
            async with typing_into(tmux, "pi", ready="Pi can explain") as user:
                await user.ask("Fix the failing test.")
                await until(lambda: server.requests)
        assert "Fix the failing test." in json.dumps(server.requests[0].messages[-1])


def screen(text):
    """With the cursor on the line that is marked."""
    lines = text.split("\n")
    return Screen("agent", 0, next(row for row, line in enumerate(lines) if "‸" in line), tuple(lines))


@pytest.mark.parametrize(
    ("text", "asking", "busy"),
    [
        ("Do you want to go on?\n───\n❯ ‸\n───\n? for shortcuts", False, False),
        ("───\n❯ ‸\n───\nesc to interrupt", False, True),
        ("── ⠙ Working ──\n‸\n───\n~/work\n1.0%/128k", False, True),
        ("┃ ‸\n┃ Build\n╹▀▀▀\n⬝⬝■■ esc interrupt  tab agents", False, True),
        ("‸❯ Yes, set auto mode\nNo, keep manual mode\n\nenter to confirm · esc to decline", True, False),
        ("› 1. Yes, proceed (y)\n2. No\n\nPress enter to confirm or esc to cancel‸", True, False),
        ("‸\n┃ △ Permission required\n┃ Allow once  Allow always  Reject", True, False),
        ("───\n!rm ‸\n───\n~/work\n0.0%/128k", True, False),
        ("Run shell command? (Y)es/(N)o [Yes]: ‸", True, False),
    ],
)
def test_reading_a_screen(text, asking, busy):
    assert (screen(text).asking, screen(text).busy) == (asking, busy)


@given(st.text())
def test_typed_text_holds_no_key_and_starts_no_command(text):
    line = literal(text)
    assert not any(ord(letter) < 32 or 127 <= ord(letter) < 160 for letter in line)
    assert not line.startswith(("!", "/", " "))
