"""`sayso goal`, as a user runs it."""

import json

import pytest

from tests.support.goals import call
from tests.support.guarded import files_in, fill
from tests.support.model_server import ModelServer, Reply


@pytest.fixture
def model(tmp_path, monkeypatch):
    fill(tmp_path, {"a.pdf": "", "note.txt": "Tidy this folder."})
    monkeypatch.setenv("SAYSO_GUARD__WRITABLE_ROOTS", json.dumps([str(tmp_path)]))
    with ModelServer() as server:
        monkeypatch.setenv("SAYSO_MODEL__BASE_URL", server.url)
        yield server


def test_preview_then_approve_with_the_workers_cost_on_record(sayso, model, tmp_path, monkeypatch):
    monkeypatch.setenv("SAYSO_MODEL__WORKER", '{"name": "strong", "prices": {"input": 5, "output": 20}}')
    model.script = [call("organize_files", path=tmp_path), "Planned."]
    (ending,) = sayso("goal", "tidy", "up", "--json").lines
    assert (ending["status"], ending["tools"], ending["steps"]) == ("waiting", ["organize_files"], 1)
    assert model.requests[0].body["model"] == "strong" and "a.pdf" in files_in(tmp_path)
    for record in (*sayso("show", ending["run"], "--json").lines, *sayso("runs", "--summary", "--json").lines):
        assert (record["steps"], record["usd"]) == (1, pytest.approx(0.0004))
    sayso("approve", ending["run"])
    assert "a.pdf" not in files_in(tmp_path)


def test_execute_covers_the_users_request_but_not_a_documents(sayso, model, tmp_path):
    tidy = call("organize_files", path=tmp_path)
    model.script = [call("files", action="read", path=tmp_path / "note.txt"), tidy, "Done."]
    assert "sayso approve" in sayso("goal", "read my note", "--execute").stdout and "a.pdf" in files_in(tmp_path)
    model.script = [tidy, "Done."]
    assert "sayso undo" in sayso("goal", "tidy up", "--execute").stdout and "a.pdf" not in files_in(tmp_path)


def test_failures_name_their_cause(sayso, model):
    model.script = [Reply("No such model", status=404)]
    assert "No such model" in sayso("goal", "anything", status=1).stderr
    model.script = [call("get_time")]
    assert "2 steps" in sayso("goal", "anything", "--max-steps", "2", status=1).stderr


def test_a_failure_is_one_line_of_json(sayso, model):
    model.script = [Reply("No such model", status=404)]
    (ending,) = sayso("goal", "anything", "--json", status=1).lines
    assert ending["status"] == "failed" and "No such model" in ending["text"]


def test_a_budget_that_is_no_number_is_refused(sayso, model):
    assert "number of dollars" in sayso("goal", "anything", "--budget", "nan", status=2).stderr
