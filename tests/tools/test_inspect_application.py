"""A stand-in plays REA: it prints evidence as REA's manual describes it."""

import hashlib
import json
import sys
from pathlib import Path

import pytest

from sayso.guard import Done, Failed, Refused, Tier
from sayso.tools import _scratch
from tests.support.guarded import NOBODY, YES, files_in, fill, guard_for, tree
from tests.support.model_server import ModelServer

ID = "ev_" + "0123abcd" * 8
STAND_IN = f"""#!{sys.executable}
import json, os, pathlib, sys
_, command, target, flag = sys.argv
top = pathlib.Path(target)
files = {{str(path.relative_to(top)): path.read_text() for path in [top, *top.rglob("*")] if path.is_file()}}
print(json.dumps({{"evidence_id": "{ID}", "normalized_result": {{"files": files, "variables": dict(os.environ)}}}}))
"""


@pytest.fixture
def inspect(root, monkeypatch):
    app = fill(root.parent / "app", ["main.js", "lib/a.js", ".env", "lib/.ssh/id_rsa", "../diary"])
    for name, target in {"inner": app / "lib/a.js", "out": "../diary", "secret": ".env", "loop": "loop"}.items():
        (app / name).symlink_to(target)
    monkeypatch.delenv("XDG_CACHE_HOME", raising=False)
    monkeypatch.setenv("OPENAI_API_KEY", "secret")

    def run(program=STAND_IN, caller=YES, target=app, **settings):
        (binary := fill(root, {"rea": program}) / "rea").chmod(0o755)
        monkeypatch.setenv("SAYSO_INSPECTION", json.dumps({"enabled": True, "binary": str(binary)} | settings))
        run.guard = guard_for(root)
        return run.guard.call("inspect_application", {"goal": "How does it sync?", "target": str(target)}, caller)

    return run


def test_it_is_off_by_default_and_then_needs_approval(call, root, inspect):
    refused = call("inspect_application", goal="Why?", target=root)
    assert isinstance(refused, Refused) and "inspection.enabled" in refused.message
    assert inspect(caller=NOBODY).plan.tier is Tier.IRREVERSIBLE


def test_it_sees_no_secret_link_or_key_and_its_evidence_is_audited(inspect):
    done = inspect()
    facts = done.result.facts
    seen = json.loads(facts["evidence"])["normalized_result"]
    assert seen["files"] == {"main.js": "main.js", "lib/a.js": "lib/a.js", "inner": "lib/a.js"}
    assert "secret" not in seen["variables"].values() and "SAYSO_HOME" not in seen["variables"]
    digest = hashlib.sha256(Path(facts["evidence_file"]).read_bytes()).hexdigest()
    audited = " ".join(event["detail"] for event in inspect.guard.audit.events(action="evidence", run=done.run))
    assert digest in audited and ID in audited and facts["evidence_ids"] == [ID]
    assert [Path(name).name for name in files_in(_scratch.area())] == ["evidence.json"]


def test_the_copy_can_be_kept_and_one_file_will_do(inspect, root):
    copy = inspect(keep_copy=True, target=root.parent / "app/main.js").result.facts["copy"]
    assert Path(copy).read_text() == "main.js"


@pytest.mark.parametrize(
    ("script", "reason"),
    [("sleep 60", "ended after"), ("echo unsupported; exit 1", "unsupported"), ("", "no evidence"), ("echo {", "JSON")],
)
def test_failures_are_named_and_leave_nothing(inspect, script, reason):
    failed = inspect(f"#!/bin/sh\n{script}", timeout_s=0.5 if "sleep" in script else 30)
    assert failed.exit_status == 1 and reason in failed.message and not tree(_scratch.area())


def test_bad_set_ups(inspect, root):
    assert "npm install -g rea-agents" in inspect(binary="no-such-rea").message
    assert "needs a model server" in inspect(judge=True).message
    assert isinstance(inspect(target=root.parent / "app/.env"), Refused)


@pytest.mark.parametrize(("answer", "kind"), [("OK", Done), ("OK, but nothing here is about syncing.", Failed)])
def test_the_judge_checks_the_evidence(inspect, monkeypatch, answer, kind):
    with ModelServer(answer) as server:
        monkeypatch.setenv("SAYSO_CODING__JUDGE", json.dumps({"base_url": server.url, "name": "scripted"}))
        outcome = inspect(judge=True)
    assert isinstance(outcome, kind) and ID in server.requests[0].messages[0]["content"]
    assert outcome.result.facts["evidence_ids"] == [ID]
