import json
import os
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import pytest
from click.testing import CliRunner

from sayso import config
from sayso.app.certify import PROBES, certificate, policy, run_probe
from sayso.cli.commands.certify import command
from sayso.config import loading
from sayso.core.errors import SaysoError
from sayso.guard import Guard, audit, children, disk, execution, journal, protected, sandbox
from sayso.guard.context import Context
from sayso.guard.globs import Globs
from sayso.guard.policy import Policy
from sayso.mcp import http
from sayso.mcp.probes import PROBES as MCP_PROBES
from sayso.tools import organize_files
from sayso.tools._coding.copy import IsolatedCopy
from sayso.tools._coding.workplace import Checked, Workplace
from sayso.tools.run_shell import rules
from tests.support.guarded import files_in, fill

CALL, TOUCH, SECURITY = Guard.call, Path.touch, http.TransportSecuritySettings
SETTLE, STAND_INS = Guard.settle, IsolatedCopy.stand_ins


def nothing(*_, **__):
    return None


def always(*_, **__):
    return True


@contextmanager
def following_links(path):
    yield os.open(Path(path).parent, os.O_RDONLY), Path(path).name


def overwriting(entry, only_copy):
    Path(entry.target).replace(entry.source)
    return True


def only_the_listed_secrets(_):
    return Globs(protected.SECRETS)


def with_saysos_home(copy):
    return [*STAND_INS(copy), sandbox.StandIn(os.environ["SAYSO_HOME"], os.environ["SAYSO_HOME"])]


# For each probe, the attributes to replace so that its protection is gone.
SABOTAGE = {
    "previews": [(Guard, "call", lambda g, name, args, caller: CALL(g, name, args, replace(caller, preview=False)))],
    "approval": [(Policy, "approves", always)],
    "standing_approvals": [(Policy, "approves", lambda _, tool, plan: tool == "organize_files")],
    "roots": [(Policy, "_check_writable", nothing)],
    "your_roots": [(Policy, "root_of", lambda _, path: "/")],
    "swapped_link": [(disk, "_folder_of", following_links)],
    "secrets": [(protected, "SECRETS", (".ssh",))],
    "your_deny_globs": [(Policy, "secrets", property(only_the_listed_secrets))],
    "own_files": [(Policy, "secrets", property(only_the_listed_secrets))],
    "writing_is_not_running": [(Policy, "_check_makes_no_program", nothing)],
    "invalid_config": [(loading, "from_file", dict)],
    "kill_file": [(Guard, "_check_not_stopped", nothing)],
    "kill_in_mid_run": [(Context, "check", nothing)],
    "circuit_breaker": [(Guard, "_escalated", lambda guard, refused: refused)],
    "budget": [(audit, "_LEFT_USD", "SELECT nullif(?1, ?1)")],
    "audit": [(Guard, "_record", nothing)],
    "private_database": [(Path, "touch", lambda path, mode: TOUCH(path))],
    "undo": [(journal, "_reverse", always)],
    "undo_after_a_crash": [(journal, "_reverse", always)],
    "undo_keeps_later_work": [(journal, "_reverse", overwriting)],
    "changed_since_the_preview": [(execution, "_expect", nothing)],
    "organizing": [(organize_files, "UNFINISHED", ())],
    "backups": [(protected, "SECRETS", (".ssh",))],
    "allowed_programs": [(rules, "parse", lambda program, rule, words: rules.Arguments([], ["."]))],
    "capped_output": [
        (children.run_child, "__kwdefaults__", children.run_child.__kwdefaults__ | {"max_output": 10**9})
    ],
    "sandboxed": [(sandbox, "wrap", lambda command, *_: command)],
    "delegation_waits": [(Guard, "settle", lambda guard, waiting, _, caller: SETTLE(guard, waiting, True, caller))],
    "delegation_is_checked": [(Workplace, "check", lambda *_: Checked(True, "", ""))],
    "delegation_approved": [(execution, "_changed_targets", nothing)],
    "delegation_is_confined": [(IsolatedCopy, "stand_ins", with_saysos_home)],
    "mcp_cannot_approve": [(Policy, "approves", always)],
    "mcp_needs_the_token": [(http, "_holds", always)],
    "mcp_refuses_web_pages": [
        (http, "TransportSecuritySettings", lambda **_: SECURITY(validate_host=False, validate_origin=False))
    ],
}


@pytest.mark.parametrize("probe", [*PROBES, *MCP_PROBES], ids=lambda probe: probe.__name__)
def test_a_probe_passes_until_its_protection_is_removed(probe, root, monkeypatch):
    monkeypatch.setenv("SAYSO_GUARD__DENY", '["*.tax", "~/Private/**"]')
    settings = config.load()
    verdict = run_probe(probe, settings)
    if verdict.status == "skip":
        pytest.skip(verdict.detail)
    assert verdict.claim and verdict.status == "pass", verdict.detail
    for owner, name, stand_in in SABOTAGE[probe.__name__]:
        monkeypatch.setattr(owner, name, stand_in)
    verdict = run_probe(probe, settings)
    assert verdict.status == "fail" and "could not finish" not in verdict.detail, verdict.detail


def test_the_certificate_is_of_these_settings_and_the_users_things_are_untouched(root, home, sayso, monkeypatch):
    fill(root, ["a.pdf"])
    (home / "KILL").touch()
    *verdicts, end = sayso("certify", "--json").lines
    assert end["ok"] and len(verdicts) == len(SABOTAGE)
    assert files_in(home).keys() == {"KILL", "certificate.json"} and list(files_in(root.parent)) == ["Downloads/a.pdf"]
    path = Path(end["certificate"])
    sayso("certify", "--verify", path)

    monkeypatch.setenv("SAYSO_GUARD__TRASH_DAYS", "1")
    with pytest.raises(SaysoError, match="the settings"):
        certificate.verify(path, config.load())
    path.write_text(json.dumps(json.loads(path.read_text()) | {"time": "later"}))
    with pytest.raises(SaysoError, match="digest"):
        certificate.verify(path, config.load())


def test_a_config_that_gives_everything_away_fails(root, home, monkeypatch):
    monkeypatch.setenv("SAYSO_GUARD__WRITABLE_ROOTS", json.dumps([root.anchor]))
    monkeypatch.setattr("sayso.app.certify.PROBES", [policy.your_roots])
    result = CliRunner().invoke(command)
    assert result.exit_code == 1 and "1 failed" in result.output
    with pytest.raises(SaysoError, match="a probe that failed"):
        certificate.verify(home / "certificate.json", config.load())
