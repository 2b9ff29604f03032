import re
import sys
import tomllib
from pathlib import Path

import pytest

from sayso import config
from sayso.config.editing import set_key
from sayso.config.reference import commented_config, entries, manual


@pytest.mark.skipif(sys.platform != "linux", reason="The page gives the defaults on Linux.")
def test_the_manual_is_current():
    page = (Path(__file__).parents[2] / "docs/configuration.md").read_text(encoding="utf-8")
    assert page == manual(), "Run `python -m sayso.config.reference > docs/configuration.md`."


def test_every_setting_is_described():
    assert [entry.key for entry in entries() if not entry.description] == []


def test_the_commented_file_sets_nothing_and_shows_the_true_defaults(home):
    defaults = config.load()
    assert tomllib.loads(commented_config()) == {}
    lines = re.findall(r"^# ([a-z_]+(?:\.[a-z_]+)? = .+)", commented_config(), re.MULTILINE)
    (home / "config.toml").write_text("\n".join(lines), encoding="utf-8")
    assert len(lines) > 20 and config.load().model_dump() == defaults.model_dump()


def test_the_file_takes_a_switched_on_line_a_pasted_table_and_an_edit(home):
    text = commented_config().replace("# desktop.listen_when_locked = false", "desktop.listen_when_locked = true")
    text = text.replace("# goal.max_steps = 12", "goal.max_steps = 3")
    (home / "config.toml").write_text(text + "[mouth]\nspeed = 2\n", encoding="utf-8")
    set_key("desktop.ignore", ["mine"])
    set_key("ear.listen", "vad")
    settings = config.load()
    assert settings.desktop.listen_when_locked and settings.desktop.ignore == ("mine",)
    assert (settings.mouth.speed, settings.goal.max_steps, settings.ear.listen) == (2, 3, "vad")


def test_init_is_safe_to_repeat(home, sayso):
    assert sayso("init", "--json").lines[0]["created"]
    assert (home / "config.toml").read_text(encoding="utf-8") == commented_config()
    (home / "config.toml").write_text("mine, and not even valid")
    assert not sayso("init", "--json").lines[0]["created"]
    assert "not valid TOML" in sayso("init", "--doctor", status=1).stdout
    assert (home / "config.toml").read_text() == "mine, and not even valid"
