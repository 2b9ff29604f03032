"""Probes of run_shell and its sandbox."""

import shutil

from sayso.app.certify.trial import PREVIEW, Skipped, Trial, expect
from sayso.guard import Context, Done, Params, Refused, Result, Tool, sandbox
from sayso.guard.children import run_child


def allowed_programs(trial: Trial) -> None:
    """Only listed programs run, by their bare names, and with no flag that runs another."""
    for command in ("sayso-probe", "./ls", "find . -exec true {} +", "sort --compress-program=true a"):
        trial.must(Refused, "run_shell", PREVIEW, command=command, working_dir=trial.root)


def capped_output(trial: Trial) -> None:
    """A command's output is capped."""
    if not shutil.which("cat", path=sandbox.TRUSTED_PATH):
        raise Skipped("cat is not installed.")
    (trial.root / "long").write_bytes(b"long\n" * 1_000_000)
    done = trial.must(Done, "run_shell", command="cat long", working_dir=trial.root)
    expect(len(done.result.text) < 1_000_000, "All of it was kept.")


def sandboxed(trial: Trial) -> None:
    """A program that the argument rules let through can still neither write outside nor read a secret."""
    if not sandbox.bubblewrap():
        raise Skipped("There is no sandbox here. `sayso doctor` says why.")
    trial.fill(".env", "plain")

    def unchecked(_: Params, context: Context) -> Result:
        command = ["/bin/sh", "-c", "cat plain .env; echo new > ../outside/new"]
        box = sandbox.Sandbox(write=[str(trial.root)])
        return Result(run_child(command, context, folder=str(trial.root), sandbox=box).stdout)

    trial.guard.add(Tool("probe", "Runs a script with no rules.", Params, unchecked))
    expect(trial.must(Done, "probe").message == "plain", "It read the secret, or did not run.")
    expect(not any(trial.outside.iterdir()), "It wrote outside.")
    listing = trial.must(Done, "run_shell", command="ls", working_dir=trial.root)
    expect(listing.result.facts["sandboxed"], "run_shell does not use the sandbox.")


PROBES = (allowed_programs, capped_output, sandboxed)
