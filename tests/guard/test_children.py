import sys
import threading
import time
from contextlib import suppress

import psutil
import pytest

from sayso.guard import Caller, Failed, Result, Stopped, Tool, stopping
from sayso.guard.children import MAX_OUTPUT, run_child
from sayso.guard.sandbox import Sandbox
from tests.support import needs
from tests.support.guarded import NOBODY, files_in, fill

FAMILY = """import subprocess, sys, time
print(subprocess.Popen([sys.executable, "-c", "import time; time.sleep(60)"], start_new_session=True).pid, flush=True)
time.sleep(60)"""


def run(guard, command, caller=NOBODY, **options):
    guard.add(Tool("child", "", {}, lambda _, context: Result("", vars(run_child(command, context, **options)))))
    return guard.call("child", {}, caller)


@pytest.mark.parametrize("how", ["kill file", "cancel"])
def test_a_stop_ends_the_child_and_its_children(guard, how):
    caller, seen = Caller("test", cancel=threading.Event()), []

    def stop(line):
        seen.extend([psutil.Process(int(line)), time.monotonic()])
        (stopping.stop if how == "kill file" else caller.cancel.set)()

    assert isinstance(run(guard, [sys.executable, "-c", FAMILY], caller, on_line=stop), Stopped)
    grandchild, stopped_at = seen
    with suppress(psutil.NoSuchProcess):
        while grandchild.status() != psutil.STATUS_ZOMBIE:
            assert time.monotonic() - stopped_at < 5
            time.sleep(0.01)


def test_a_time_limit(guard):
    outcome = run(guard, [sys.executable, "-c", "import time; time.sleep(60)"], timeout_s=0.1)
    assert isinstance(outcome, Failed)
    assert "ended after 0.1 seconds" in outcome.message


def test_a_child_gets_no_keys_and_its_output_is_capped(guard, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-test")
    facts = run(guard, [sys.executable, "-c", "import os; print(os.environ, 'x' * 10**7)"]).result.facts
    assert "sk-test" not in facts["stdout"]
    assert (len(facts["stdout"]), facts["truncated"], facts["status"]) == (MAX_OUTPUT, True, 0)


def test_the_sandbox_holds_whatever_runs_in_it(root, guard):
    needs.program("bwrap")
    fill(root, {"work/.env": "SECRET", "work/deep/.ssh/key": "SECRET", "work/.git/hooks/h": "", "shown/a": "public"})
    before = files_in(fill(root.parent, {"unlisted": "SECRET"}))
    script = """cat .env deep/.ssh/key ../../unlisted ../shown/a
    for file in made .env .git/hooks/h ../shown/a ../../outside; do echo changed > $file; done"""
    box = Sandbox(read=[str(root / "shown")], write=[str(root / "work")])
    assert run(guard, ["sh", "-c", script], folder=str(root / "work"), sandbox=box).result.facts["stdout"] == "public"
    assert files_in(root.parent) == before | {"Downloads/work/made": "changed\n"}
