import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from sayso.config.guard import GuardSettings
from sayso.core.errors import Denied
from sayso.guard import Done, Failed, Refused
from sayso.guard.policy import Policy
from tests.support.guarded import NOBODY, YES, files_in, fill, guard_for, tree


@pytest.mark.parametrize(
    "name", [".ssh/config", ".SSH/config", ".env", ".env.local", "app/.aws/credentials", ".mozilla/p/cookies", "id_rsa"]
)
def test_secrets_are_neither_read_nor_written(root, call, name):
    fill(root, [name])
    (root / "link").symlink_to(root / name)
    for path in (root / name, root / "link"):
        assert isinstance(call("files", action="read", path=path), Refused)
        assert isinstance(call("files", action="write", path=path, content=""), Refused)
        assert isinstance(call("files", action="copy", path=path, destination=root / "copy"), Refused)


def test_saysos_own_files_are_protected_inside_a_root(home):
    guard = guard_for(home.parent)
    for name in ("config.toml", "sayso.db", "KILL"):
        assert isinstance(
            guard.call("files", {"action": "write", "path": str(home / name), "content": ""}, YES), Refused
        )


def test_a_linked_key_folder_is_protected_where_it_really_is(root):
    fill(root, ["dotfiles/keys/work"])
    (root.parent / ".ssh").symlink_to(root / "dotfiles/keys")
    with pytest.raises(Denied):
        Policy(GuardSettings()).readable(root / "dotfiles/keys/work")


@pytest.mark.parametrize("glob", ["*.tax", "**/private/**", "private", "~/Downloads/private/*", "~/**/2024.tax"])
def test_the_users_own_globs(root, glob):
    fill(root, ["private/2024.tax", "privateer"])
    policy = Policy(GuardSettings(deny=[glob]))
    assert policy.readable(root / "privateer")
    with pytest.raises(Denied):
        policy.readable(root / "private/2024.tax")


def test_the_default_roots_are_personal_folders_and_never_home(root):
    policy = Policy(GuardSettings())
    assert policy.writable("~/Downloads/new") == str(root / "new")
    with pytest.raises(Denied):
        policy.writable("~/new")


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=300)
@given(st.lists(st.sampled_from(["..", ".", "a", "out", "back", "Downloads", "Downloads2", ".ssh", "new"]), max_size=6))
def test_a_writable_path_is_really_inside_the_root(root, names):
    if not (root / "a").exists():
        (root / "a").mkdir()
        (root / "out").symlink_to(root.parent)
        (root / "a/back").symlink_to("../..")
    try:
        resolved = Policy(GuardSettings(writable_roots=[root])).writable("/".join([str(root), *names]))
    except Denied:
        return
    assert root.joinpath(resolved).resolve().is_relative_to(root)
    assert ".ssh" not in resolved


def test_a_link_swapped_in_after_the_check_is_not_followed(root, guard, call):
    fill(root, ["sub/a.txt", "b.txt"])
    outside = root.parent / "outside"
    plans = [
        call("files", NOBODY, action="write", path=root / "sub/new.txt", content="x"),
        call("files", NOBODY, action="move", path=root / "b.txt", destination=root / "sub"),
        call("files", NOBODY, action="trash", path=root / "sub/a.txt"),
        call("files", NOBODY, action="copy", path=root / "sub/a.txt", destination=root / "c.txt"),
    ]
    (root / "sub").rename(outside)
    (root / "sub").symlink_to(outside)
    assert all(isinstance(guard.settle(waiting, True, YES), Failed) for waiting in plans)
    assert (tree(outside), set(tree(root))) == ({"a.txt": "sub/a.txt"}, {"sub", "b.txt"})


@pytest.mark.parametrize(
    "target", [".bashrc", ".config/autostart/x", "repo/.git/hooks/pre-commit", "repo/.git/config", "x.desktop", "x.BAT"]
)
def test_writing_never_becomes_running(root, target):
    guard, user = guard_for(root.parent), root.parent
    fill(root, ["note.txt", "setup.exe"])
    calls = [{"action": "write", "path": str(user / target), "content": "x"}]
    calls += [{"action": "move", "path": str(path), "destination": str(user / target)} for path in root.iterdir()]
    assert all(isinstance(guard.call("files", arguments, YES), Refused) for arguments in calls)


def test_an_executable_is_not_rewritten_but_a_program_may_be_renamed(root, call):
    fill(root, ["deploy", "setup.exe"])
    (root / "deploy").chmod(0o755)
    assert isinstance(call("files", action="write", path=root / "deploy", content="x"), Refused)
    assert isinstance(call("files", action="move", path=root / "setup.exe", destination=root / "old.exe"), Done)


def test_a_folder_cannot_carry_files_past_the_policy(root, call):
    before = files_in(fill(root, ["app/.env", "kit/hooks/pre-commit", "editor/tasks.json"]))
    assert isinstance(call("files", action="trash", path=root / "app"), Refused)
    assert isinstance(call("files", action="trash", path=root), Refused)
    assert isinstance(call("files", action="copy", path=root / "app", destination=root / "b"), Refused)
    assert isinstance(call("files", action="move", path=root / "kit", destination=root / ".git"), Refused)
    assert isinstance(call("files", action="move", path=root / "editor", destination=root / ".vscode"), Refused)
    assert files_in(root) == before


@pytest.mark.parametrize("path", ["", "a\0b", "\ud800", "x" * 5000])
def test_nonsense_is_not_a_path(call, path):
    assert isinstance(call("files", action="read", path=path), Failed)
