import threading
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from sayso.core.errors import Denied
from sayso.guard import Caller, Done, Failed, Plan, Refused, Result, Stopped, Tier, Tool, Waiting, Write, stopping
from tests.support.guarded import NOBODY, YES, files_in, fill, guard_for, tree

ANYTHING = {"type": "object"}


def test_a_plan_waits_and_the_stored_plan_is_what_runs(root, call):
    fill(root, ["a.pdf"])
    waiting = call("organize_files", NOBODY, path=root)
    assert waiting.plan.counts == {"make_folder": 1, "move": 1}
    assert tree(root) == {"a.pdf": "a.pdf"}
    fill(root, ["later.pdf"])

    other = guard_for(root)
    [stored] = other.waiting(waiting.run[:8])
    assert stored.plan == waiting.plan
    assert isinstance(other.settle(stored, True, NOBODY), Done)
    assert set(files_in(root)) == {"Documents/a.pdf", "later.pdf"}
    assert "no longer waits" in other.settle(stored, True, NOBODY).message
    assert other.audit.run(waiting.run)["status"] == "done"


def test_a_declined_plan_is_gone(root, guard, call):
    outcome = call("files", Caller("test", lambda _: False), action="write", path=root / "a", content="x")
    assert isinstance(outcome, Refused)
    assert (tree(root), guard.waiting()) == ({}, [])


def test_a_repeated_request_replaces_its_plan_and_plans_expire(root, guard, call, monkeypatch):
    fill(root, ["a.pdf"])
    call("organize_files", NOBODY, path=root)
    second = call("organize_files", NOBODY, path=root)
    assert [waiting.id for waiting in guard.waiting()] == [second.id]
    monkeypatch.setattr(time, "time", lambda later=time.time() + 90_000: later)  # noqa: B008
    assert guard.waiting() == []
    assert isinstance(guard.settle(second, True, NOBODY), Failed)


@pytest.mark.parametrize("argument", [{"dry_run": False}, {"require_approval": False}, {"execute": True}])
def test_no_argument_approves(root, call, argument):
    fill(root, ["a.pdf"])
    outcome = call("organize_files", NOBODY, path=root, **argument)
    assert (outcome.exit_status, tree(root)) == (2, {"a.pdf": "a.pdf"})
    assert "no such parameter" in outcome.message


def test_a_standing_approval_covers_one_tool_in_one_folder(root):
    fill(root, ["inbox/a.pdf", "other/a.pdf"])
    guard = guard_for(root, approvals=[{"tool": "organize_files", "folder": root / "inbox"}])
    inbox = {"path": str(root / "inbox")}
    assert isinstance(guard.call("organize_files", inbox, replace(YES, preview=True)), Waiting)
    assert isinstance(guard.call("organize_files", {"path": str(root / "other")}, NOBODY), Waiting)
    assert isinstance(guard.call("files", {"action": "trash", **inbox}, NOBODY), Waiting)
    assert isinstance(guard.call("organize_files", inbox, NOBODY), Done)


def test_a_follow_up_plan_needs_its_own_approval(root):
    released = []
    guard = guard_for(root, approvals=[{"tool": "agent"}])
    guard.add(
        Tool(
            "agent",
            "",
            ANYTHING,
            lambda arguments, _: Plan("Run an agent.", action=arguments),
            Tier.IRREVERSIBLE,
            perform=lambda action, _: Plan("Apply its work.", [Write(str(root / "fix.py"), action["text"])]),
            release=released.append,
        )
    )
    waiting = guard.call("agent", {"text": "pass"}, NOBODY)
    assert (waiting.follow_up, waiting.plan.tier, tree(root)) == (True, Tier.UNDOABLE, {})
    assert guard.settle(waiting, True, NOBODY).undoable
    assert (tree(root), released) == ({"fix.py": "pass"}, [waiting.plan])


def test_the_guard_checks_a_plan_that_its_tool_did_not(root, guard):
    def careless(arguments, _):
        return Plan("Write.", [Write(str(root / "fine"), ""), Write(arguments["path"], "")])

    guard.add(Tool("careless", "", ANYTHING, careless, Tier.UNDOABLE))
    guard.add(Tool("reader", "", ANYTHING, careless))
    for path in (root.parent / "out", root / ".." / "out", root / "..", root / ".env"):
        assert isinstance(guard.call("careless", {"path": str(path)}, YES), Refused)
    assert isinstance(guard.call("reader", {"path": str(root / "b")}, YES), Refused)
    assert tree(root.parent) == {"Downloads": None}


def test_a_json_schema_checks_the_arguments(guard):
    schema = {"type": "object", "properties": {"level": {"type": "integer"}}, "required": ["level"]}
    guard.add(Tool("dim", "", schema, lambda arguments, _: Result("Dimmed.", arguments)))
    assert guard.call("dim", {"level": 3}, NOBODY).result.facts == {"level": 3}
    assert "level: 'low' is not of type" in guard.call("dim", {"level": "low"}, NOBODY).message


def test_identical_denials_trip_the_breaker(call):
    outcomes = [call("files", action="read", path="~/.ssh/config") for _ in range(3)]
    assert [outcome.tripped for outcome in outcomes] == [False, False, True]
    assert "CIRCUIT BREAKER" in outcomes[-1].message
    assert not call("files", action="read", path="~/.aws/config").tripped


def test_a_budget_is_checked_before_spending_even_by_many_threads(guard):
    run, spent = guard.audit.begin("test", "goal", budget_usd=1.0), []

    def spend(_):
        try:
            with run.spending("model", 0.3):
                spent.append(0.3)
        except Denied:
            pass

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(spend, range(8)))
    assert len(spent) == 3
    with run.spending("model", 0.1) as bill:
        bill.usd = 0.04
    assert run.left_usd == pytest.approx(0.06)


def test_calls_in_one_run_are_undone_together(root, guard):
    fill(root, ["a"])
    run = guard.audit.begin("test", "goal")
    for source, target in ("ab", "bc"):
        guard.call("files", {"action": "move", "path": str(root / source), "destination": str(root / target)}, YES, run)
    run.mark("done")
    assert guard.audit.run(run.id)["steps"] == 2
    assert (guard.undo().restored, tree(root)) == (1, {"a": "a"})


def test_the_kill_file_refuses_calls_and_approvals_but_not_undo(root, guard, call):
    fill(root, ["a.pdf"])
    call("organize_files", path=root)
    waiting = call("files", NOBODY, action="trash", path=root / "Documents")
    stopping.stop()
    assert isinstance(call("system_info"), Refused)
    assert isinstance(guard.settle(waiting, True, YES), Refused)
    guard.undo()
    assert tree(root) == {"a.pdf": "a.pdf"}


def test_a_cancelled_call_changes_nothing_more(root, call):
    fill(root, ["a.pdf"])
    cancel = threading.Event()

    def approve(_):
        cancel.set()
        time.sleep(stopping.POLL_S)
        return True

    assert isinstance(call("organize_files", Caller("test", approve, cancel=cancel), path=root), Stopped)
    assert tree(root) == {"a.pdf": "a.pdf"}


def test_a_private_tool_leaves_no_words_in_the_audit(guard):
    guard.add(Tool("diary", "", ANYTHING, lambda arguments, _: Result(f"Noted {arguments}."), private=True))
    guard.call("diary", {"entry": "hush"}, NOBODY)
    assert (len(guard.audit.events()), guard.audit.events(grep="hush")) == (2, [])
