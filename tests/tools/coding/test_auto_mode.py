import json
from contextlib import ExitStack

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sayso.guard import Failed, Refused, Waiting
from sayso.tools._coding.headless import HEADLESS, Report
from sayso.tools._judge import is_ok
from tests.support.delegating import EXECUTE
from tests.support.guarded import tree
from tests.support.model_server import ModelServer, Reply

APPEND = 'echo "$1" >> requests'


@pytest.fixture
def judge(monkeypatch):
    with ExitStack() as stack:

        def start(*script):
            server = stack.enter_context(ModelServer(*script))
            monkeypatch.setenv("SAYSO_MODEL__BASE_URL", server.url)
            monkeypatch.setenv("SAYSO_MODEL__NAME", "scripted")
            return server

        yield start


def costing(usd):
    return f"""{APPEND}; echo '{{"type": "result", "total_cost_usd": {usd}}}'"""


@pytest.mark.parametrize("answer", ["OK", "ok.", " **OK**\n", '"OK"'])
def test_a_plain_ok(answer):
    assert is_ok(answer)


@pytest.mark.parametrize("answer", ["", "OK, but rename it", "OK\nHowever...", "Not OK", "OK?", "OK...", "OK，但是"])
def test_anything_else_is_a_no(answer):
    assert not is_ok(answer)


def test_it_follows_up_in_the_same_copy_until_the_judge_accepts(delegate, repository, judge):
    server, before = judge("OK, but add a test.", "OK"), tree(repository)
    check = "echo checked | tee litter; grep -q accepted requests"
    waiting = delegate(APPEND, "auto_mode", verify_command=check)
    assert waiting.follow_up and tree(repository) == before and len(server.requests) == 2
    assert waiting.plan.facts["iterations"] == 3 and waiting.plan.facts["files"] == ["requests"]
    assert "failed with status 1" in waiting.plan.detail and "+OK, but add a test." in waiting.plan.detail
    shown = server.requests[0].messages[-1]["content"]
    assert "+++ b/requests" in shown and "passed.\nchecked" in shown


def test_it_gives_up_after_the_last_round(delegate, judge):
    server = judge("No.")
    failed = delegate(APPEND, "auto_mode", max_iterations=2)
    assert failed.exit_status == 1 and "2 rounds" in failed.message and len(server.requests) == 2
    assert not delegate.guard.waiting()


@pytest.mark.parametrize(
    ("answers", "kind"),
    [(["OK", "No", "OK"], Waiting), (["OK", "No", ""], Failed), (["OK", "No"], Failed), ([Reply(status=400)], Failed)],
)
def test_replicas_need_a_majority(delegate, judge, answers, kind):
    judge(*answers)
    assert isinstance(delegate(APPEND, "auto_mode", max_iterations=1, judge_replicas=len(answers)), kind)


def test_the_agent_and_the_judges_share_one_budget(delegate, judge, monkeypatch):
    server = judge(Reply("OK", usage=(0, 1000)))
    monkeypatch.setenv("SAYSO_MODEL__PRICES", '{"input": 0, "output": 200}')
    monkeypatch.setenv("SAYSO_CODING__BUDGET_USD", "1")
    refused = delegate(costing(0.5), "auto_mode", judge_replicas=3)
    assert isinstance(refused, Refused) and len(server.requests) == 2
    assert delegate.guard.audit.run(refused.run)["usd"] == pytest.approx(0.9)


def test_a_goals_budget_binds_too(delegate, root, repository):
    delegate(costing(0.25))
    run = delegate.guard.audit.begin("goal", "Fix it", budget_usd=0.25)
    arguments = {"goal": "Fix it", "working_dir": str(repository)}
    assert delegate.guard.call("delegate_coding", arguments, EXECUTE, run).plan.facts["usd"] == 0.25
    assert isinstance(delegate.guard.call("delegate_coding", arguments, EXECUTE, run), Refused)


def test_a_cost_that_is_not_reported_is_marked(delegate, judge):
    judge("OK")
    waiting = delegate(APPEND, "auto_mode")
    assert waiting.plan.facts["cost"] == "unmeasured" and "unmeasured" in waiting.message
    assert delegate.guard.audit.events(action="script")[0]["detail"] == "unmeasured"


@pytest.mark.parametrize("usd", ["NaN", "-1", '"free"', "null", "0."])
def test_an_unreadable_report_fails_closed(delegate, judge, usd):
    server = judge("OK")
    failed = delegate(costing(usd), "auto_mode")
    assert failed.exit_status == 1 and "could not be read" in failed.message and not server.requests


def test_with_no_model_server_a_fresh_session_judges(delegate, either_way):
    waiting = delegate('case "$1" in *"+new"*) test -e app.py || echo OK;; *) echo new > app.py;; esac', "auto_mode")
    assert waiting.plan.facts["votes"] == 1 and waiting.plan.facts["iterations"] == 1


KEYS = st.sampled_from(["type", "part", "cost", "message", "role", "content", "usage", "total", "error", "item"])
WORDS = st.sampled_from(["result", "step_finish", "message_end", "assistant", "error", "turn.failed", "text"])
EVENTS = st.recursive(
    WORDS | st.floats() | st.none(), lambda inner: st.lists(inner) | st.dictionaries(KEYS, inner), max_leaves=8
)


@given(st.sampled_from(sorted(HEADLESS)), st.lists(EVENTS.map(json.dumps) | st.text(), max_size=3))
def test_no_report_gives_a_crash_or_a_negative_cost(agent, lines):
    report = Report()
    for line in lines:
        HEADLESS[agent].take(line, report)
    assert report.usd is None or report.usd >= 0
