from contextlib import closing

import pytest
from mcp import types

from sayso.config.guard import StandingApproval
from sayso.guard import Params, Plan, Result, Tier, Tool, Write
from tests.support.guarded import NOBODY, files_in, fill, guard_for
from tests.support.mcp_client import accept, connected

both_protocols = pytest.mark.parametrize("mode", ["auto", "legacy"])
DECLINE, DISMISS = types.ElicitResult(action="decline"), types.ElicitResult(action="cancel")
EMPTY = types.ElicitResult(action="accept", content={})


async def test_with_no_elicitation_the_plan_waits_for_the_terminal(guard, root, sayso):
    fill(root, ["a.pdf"])
    async with connected(guard) as client:
        answer = await client.call_tool("organize_files", {"path": str(root)})
    record = answer.structured_content
    assert not answer.is_error and not record["executed"] and f"sayso approve {record['run']}" in record["note"]
    assert list(files_in(root)) == ["a.pdf"]
    sayso("approve", record["run"])
    assert list(files_in(root)) == ["Documents/a.pdf"]


@both_protocols
@pytest.mark.parametrize(
    ("reply", "ending"),
    [
        (accept(True), "done"),
        (accept(False), "denied"),
        (DECLINE, "denied"),
        (DISMISS, "waiting"),
        (EMPTY, "waiting"),
        (accept("false"), "waiting"),
    ],
)
async def test_only_a_yes_carries_the_plan_out(guard, root, mode, reply, ending):
    fill(root, ["a.pdf"])
    async with connected(guard, reply, mode=mode) as client:
        answer = await client.call_tool("organize_files", {"path": str(root)})
    assert "Documents/a.pdf" in client.questions[0]
    assert [run["status"] for run in guard.audit.runs(5)] == [ending]
    assert answer.is_error == (ending == "denied")
    assert list(files_in(root)) == ["Documents/a.pdf" if ending == "done" else "a.pdf"]


@both_protocols
@pytest.mark.parametrize(("word", "runs"), [(" Confirm", True), ("yes", False), (True, False)])
async def test_what_cannot_be_undone_needs_the_word(guard, mode, word, runs):
    plan = Plan("Launch.", action={}, detail="rocket\r\n\r\x1b[2J")
    guard.add(Tool("launch", "", Params, lambda *_: plan, Tier.IRREVERSIBLE, perform=lambda *_: Result("Gone.")))
    async with connected(guard, accept(word), mode=mode) as client:
        assert (await client.call_tool("launch")).structured_content["executed"] == runs
    assert client.questions == ["Launch.\nrocket\n\ufffd\ufffd[2J"]


@both_protocols
async def test_a_follow_up_is_asked_about_separately(guard, root, mode):
    first, second = Plan("Delegate.", action={}), Plan("Apply.", [Write(str(root / "new"), "text")])
    guard.add(Tool("delegate", "", Params, lambda *_: first, Tier.IRREVERSIBLE, perform=lambda *_: second))
    async with connected(guard, accept("confirm"), accept(True), mode=mode) as client:
        answer = await client.call_tool("delegate")
    assert [question.splitlines()[0] for question in client.questions] == ["Delegate.", "Apply."]
    assert files_in(root) == {"new": "text"} and "sayso undo" in answer.structured_content["note"]


async def test_a_client_cannot_answer_for_a_plan_that_was_not_put_to_it(guard, root):
    fill(root, ["a.pdf"])
    waiting = guard.call("organize_files", {"path": str(root)}, NOBODY)
    async with connected(guard, DISMISS) as client:
        for state in (f"{waiting.run}:{waiting.id}", f"{waiting.run}:{waiting.id}:{'0' * 64}", "é"):
            answers = {"approve": accept(True)}
            assert (await client.call_tool("organize_files", request_state=state, input_responses=answers)).is_error
    assert list(files_in(root)) == ["a.pdf"]


async def test_a_standing_approval_asks_nothing(root):
    fill(root, ["a.pdf"])
    with closing(guard_for(root, approvals=[StandingApproval(tool="organize_files", folder=root)])) as guard:
        async with connected(guard, DECLINE) as client:
            await client.call_tool("organize_files", {"path": str(root)})
    assert not client.questions and list(files_in(root)) == ["Documents/a.pdf"]
