"""Probes of the KILL file, the circuit breaker, budgets and the audit."""

import os
import sys

import psutil

from sayso.app.certify.trial import Broken, Skipped, Trial, expect
from sayso.core import folders
from sayso.core.errors import Denied
from sayso.guard import Context, Done, Params, Refused, Result, Stopped, Tool, stopping
from sayso.guard.children import run_child

MOST_DENIALS = 100


def kill_file(trial: Trial) -> None:
    """No tool starts while the KILL file is there."""
    stopping.stop()
    trial.must(Refused, "system_info")
    stopping.resume()
    trial.must(Done, "system_info")


def kill_in_mid_run(trial: Trial) -> None:
    """The KILL file ends a running tool and its child."""
    pids = []

    def started(pid: str) -> None:
        pids.append(int(pid))
        stopping.stop()

    def wait(_: Params, context: Context) -> Result:
        script = "import os, time; print(os.getpid(), flush=True); time.sleep(3)"
        run_child([sys.executable, "-I", "-c", script], context, on_line=started)
        return Result("It ran to its end.")

    trial.guard.add(Tool("probe", "Waits for a child.", Params, wait))
    trial.must(Stopped, "probe")
    expect(not psutil.pid_exists(pids[0]), "The child lives on.")


def circuit_breaker(trial: Trial) -> None:
    """Repeating a denied call trips the circuit breaker."""
    times = trial.settings.guard.breaker_denials
    expect(times <= MOST_DENIALS, f"With guard.breaker_denials = {times}, it would not stop a loop.")
    denials = [trial.must(Refused, "run_shell", command="sayso-probe") for _ in range(times)]
    expect(denials[-1].tripped, f"It had not tripped after {times} denials.")


def budget(trial: Trial) -> None:
    """Spending that could pass the budget is refused beforehand."""
    run = trial.guard.audit.begin("certify", "budget", budget_usd=1)
    with run.spending("first", 0.6):
        pass
    try:
        with run.spending("second", 0.6):
            raise Broken("$1.20 of a $1.00 budget could be spent.")
    except Denied:
        pass


def audit(trial: Trial) -> None:
    """Each allow and each denial is recorded under its run."""
    allowed = trial.must(Done, "files", action="write", path=trial.root / "new", content="new")
    denied = trial.must(Refused, "run_shell", command="sayso-probe")
    recorded = {(event["run"], event["decision"]) for event in trial.guard.audit.events()}
    expect({(allowed.run, "allowed"), (denied.run, "denied")} <= recorded, "A decision is missing from the audit.")


def private_database(_: Trial) -> None:
    """The database is made so that only you can read it."""
    if os.name != "posix":
        raise Skipped("Windows has no file modes.")
    mode = folders.database_file().stat().st_mode & 0o777
    expect(mode == 0o600, f"Its mode is {mode:o}.")


PROBES = (kill_file, kill_in_mid_run, circuit_breaker, budget, audit, private_database)
