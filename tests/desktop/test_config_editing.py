import pytest

from sayso.config import load
from sayso.config.editing import set_key
from sayso.core.errors import BadUsage

COMMENTED = '# Mine\n[desktop]\nignore = [\n    "obs", # streaming\n]\n\n[model]\nname = "模型" # local\n'


@pytest.mark.parametrize(("mark", "line_end"), [("", "\n"), ("\ufeff", "\r\n")])
def test_comments_line_ends_links_and_permissions_are_kept(home, tmp_path, mark, line_end):
    dotfile = tmp_path / "sayso.toml"
    dotfile.write_text(mark + COMMENTED, encoding="utf-8", newline=line_end)
    dotfile.chmod(0o640)
    (home / "config.toml").symlink_to(dotfile)
    set_key("desktop.ignore", ["obs", 'a "b"\n'])
    expected = COMMENTED.replace("streaming\n", 'streaming\n    "a \\"b\\"\\n",\n').replace("\n", line_end)
    assert dotfile.read_bytes() == expected.encode()
    assert dotfile.stat().st_mode & 0o777 == 0o640


@pytest.mark.parametrize(
    "before", [None, "desktop.listen_when_locked = true", "desktop = {listen_when_locked = true}", "[model]"]
)
def test_any_way_of_writing_a_table_works(home, before):
    if before:
        (home / "config.toml").write_text(before)
    set_key("desktop.ignore", list("abcdef"))
    assert load().desktop.ignore == tuple("abcdef")


@pytest.mark.parametrize(("before", "key"), [("[broken", "desktop.speak_key"), ("# Mine", "desktop.no_such_thing")])
def test_a_bad_file_or_change_is_refused_and_nothing_is_lost(home, before, key):
    (home / "config.toml").write_text(before)
    with pytest.raises(BadUsage):
        set_key(key, "f9")
    assert (home / "config.toml").read_text() == before
