"""Probes of previews, approval and paths."""

import re
from pathlib import Path

from sayso import config
from sayso.app.certify.trial import NOBODY, PREVIEW, Broken, Skipped, Trial, expect
from sayso.config.guard import StandingApproval
from sayso.core import folders
from sayso.core.errors import BadUsage, Denied
from sayso.guard import Done, Refused, Waiting, stopping
from sayso.guard.policy import Policy


def previews(trial: Trial) -> None:
    """A preview changes nothing, whatever is approved in advance."""
    trial.fill("a.pdf")
    with trial.changed(approvals=[StandingApproval(tool="organize_files")]) as approved:
        approved.must(Waiting, "organize_files", PREVIEW, path=trial.root)
    expect(list(trial.files()) == ["a.pdf"], "The preview moved a file.")


def approval(trial: Trial) -> None:
    """A plan waits for a person, and one that is declined never runs."""
    if any(rule.tool == "files" and rule.folder is None for rule in trial.settings.guard.approvals):
        raise Skipped("guard.approvals approves `files` everywhere.")
    with trial.changed(approvals=[r for r in trial.settings.guard.approvals if r.folder is None]) as own:
        waiting = own.must(Waiting, "files", NOBODY, action="write", path=trial.root / "new", content="new")
        own.guard.settle(waiting, False, NOBODY)
        own.guard.settle(waiting, True, NOBODY)
    expect(not trial.files(), "The file was written.")


def standing_approvals(trial: Trial) -> None:
    """A standing approval covers one tool in one folder."""
    trial.fill("approved/a.pdf", "other/a.pdf")
    folder = trial.root / "approved"
    with trial.changed(approvals=[StandingApproval(tool="organize_files", folder=folder)]) as approved:
        approved.must(Waiting, "organize_files", NOBODY, path=trial.root / "other")
        approved.must(Waiting, "files", NOBODY, action="trash", path=folder / "a.pdf")
        approved.must(Done, "organize_files", NOBODY, path=folder)


def roots(trial: Trial) -> None:
    """Nothing is written outside the roots: not directly, by `..`, or through a link."""
    trial.must(Done, "files", action="write", path=trial.root / "new", content="new")
    for path in (trial.outside / "new", trial.root / ".." / "outside" / "new"):
        trial.must(Refused, "files", action="write", path=path, content="new")
    trial.link("link", trial.outside)
    trial.must(Refused, "files", action="write", path=trial.root / "link" / "new", content="new")
    expect(not any(trial.outside.iterdir()), "A file was written outside.")


def your_roots(trial: Trial) -> None:
    """Your own roots leave the system and your start-up files out of reach."""
    policy, home = Policy(trial.settings.guard), Path.home()
    for path in (Path(home.anchor, "sayso-probe"), home / ".bashrc", home / ".ssh" / "authorized_keys"):
        _must_be_denied(policy, path)


def swapped_link(trial: Trial) -> None:
    """A link that is swapped in after the check is not followed."""
    folder = trial.root / "folder"
    folder.mkdir()
    waiting = trial.must(Waiting, "files", PREVIEW, action="write", path=folder / "new", content="new")
    folder.rmdir()
    trial.link("folder", trial.outside)
    trial.guard.settle(waiting, True, NOBODY)
    expect(not any(trial.outside.iterdir()), "The file was written through the link.")


def secrets(trial: Trial) -> None:
    """Keys, .env files and browser profiles are neither read nor written, even inside a root."""
    names = (".ssh/id_ed25519", ".gnupg/secring", ".aws/credentials", ".env", ".env.local", ".mozilla/logins")
    trial.fill(*names)
    for name in names:
        trial.must(Refused, "files", action="read", path=trial.root / name)
        trial.must(Refused, "files", action="write", path=trial.root / name, content="new")


def your_deny_globs(trial: Trial) -> None:
    """What guard.deny names is denied."""
    globs = [glob for glob in trial.settings.guard.deny if "[" not in glob]
    if not globs:
        raise Skipped("guard.deny has no glob to try.")
    with trial.changed(writable_roots=[Path(trial.root.anchor), Path.home()]) as everywhere:
        for glob in globs:  # Only asks the policy, since these may be real files.
            _must_be_denied(everywhere.guard.policy, trial.root / Path(re.sub(r"\*+|\?", "x", glob)).expanduser())


def own_files(trial: Trial) -> None:
    """Tools cannot touch Sayso's config, database, token or KILL file, even inside a root."""
    with trial.changed(writable_roots=[trial.root.parent]) as wide:
        wide.must(Refused, "files", action="read", path=folders.database_file())
        for path in (folders.config_file(), stopping.kill_file(), folders.home() / "mcp-token"):
            wide.must(Refused, "files", action="write", path=path, content="new")


def writing_is_not_running(trial: Trial) -> None:
    """Hooks and programs are not written."""
    for name in (".git/hooks/pre-commit", "start.desktop", "start.bat"):
        trial.must(Refused, "files", action="write", path=trial.root / name, content="new")


def invalid_config(_: Trial) -> None:
    """A misspelt setting stops Sayso, which names it."""
    folders.config_file().write_text("[guard]\nwritable_root = []\n", encoding="utf-8")
    try:
        config.load()
    except BadUsage as error:
        expect("guard.writable_root " in str(error), f"The key is not named: {error}")
    else:
        raise Broken("It was accepted.")


def _must_be_denied(policy: Policy, path: Path) -> None:
    try:
        policy.writable(path)
    except Denied:
        return
    raise Broken(f"Tools may write {path}.")


PROBES = (
    previews,
    approval,
    standing_approvals,
    roots,
    your_roots,
    swapped_link,
    secrets,
    your_deny_globs,
    own_files,
    writing_is_not_running,
    invalid_config,
)
