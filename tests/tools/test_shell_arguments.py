"""Properties of run_shell's two parsers, with bash and shlex as the oracles."""

import os
import re
import shlex
import subprocess
import time
from contextlib import suppress

import pytest
from hypothesis import HealthCheck, assume, example, given, settings
from hypothesis import strategies as st

from sayso.core.errors import SaysoError
from sayso.tools.run_shell import rules, words
from tests.support import needs
from tests.support.guarded import fill

pytestmark = pytest.mark.skipif(os.name == "nt", reason="a backslash is no escape there")
many = settings(max_examples=int(os.environ.get("SHELL_EXAMPLES", "300")), suppress_health_check=list(HealthCheck))

FILES = ["a", "b", "ab", "a b", "é", ".a", "^", "!", "[a]", "a*", "]", "d/a", "d/.b", "d/d/b", "{a}", "#", "a,b"]
SIGNS = [*"abdé.,/ \t\n'\"\\*?[]^!-~#{}$`|;=:", "\\\n", "''", '"a b"', "[a-b]", "[!a]", "[^a]", "d/", "*/", " ~/"]
commands = st.lists(st.sampled_from(SIGNS), min_size=1, max_size=9).map("".join)


def split(command, folder="."):
    return words.split(command, str(folder), lambda _: True)


@pytest.fixture
def bash(root):
    """The words that bash makes of a line. It is restricted, and can find no program."""
    program, environment = needs.program("bash"), {"PATH": "/nowhere", "HOME": str(root.parent), "LC_ALL": "C.UTF-8"}
    if subprocess.run([program, "-c", "shopt -s globskipdots"], capture_output=True).returncode:
        pytest.skip("before 5.2, bash finds . and .. with a glob")
    fill(root, FILES)

    def run(line):
        command = [program, "--posix", "-rc", f"printf '%s\\0' {line}"]
        done = subprocess.run(command, cwd=root, env=environment, capture_output=True, encoding="utf-8")
        assert not done.stderr
        return done.stdout.split("\0")[:-1]

    return run


@many
@given(line=commands)
@example(line="[^a]* # b")
@example(line="a\\ ")
@example(line='"a$" a\\\nb ~"/a" ~/d')
def test_a_command_is_refused_or_split_as_bash_splits_it(root, bash, line):
    assume(not re.search(r"~[\w.\\\n]*[-:=]", line))  # Bash's own extensions.
    try:
        ours = split(f"x {line}", root)
    except SaysoError:
        return
    assert [re.sub("/+", "/", word) for word in ours] == [re.sub("/+", "/", word) for word in bash(f"x {line}")]


@given(st.lists(st.text(st.characters(codec="utf-8", exclude_characters="\0")), min_size=1, max_size=4))
def test_quoted_words_come_back_as_they_were(typed):
    assert split(shlex.join(typed)) == typed


@given(st.text())
def test_any_text_gives_words_or_a_reason(text):
    with suppress(SaysoError):
        assert split(text, "/nowhere")


def test_windows_line_ends():
    assert split("ls \\\r\n  a\r\n") == ["ls", "a"]


@pytest.mark.parametrize("unit", ["{,", "[", "*a", '"', "\\", "a ", "$\\\n", "*/"])
def test_the_longest_command_is_dealt_with_quickly(tmp_path, unit):
    started = time.process_time()
    with suppress(SaysoError):
        split(unit * (100_000 // len(unit)), tmp_path)
    assert time.process_time() - started < 3


OPTIONS = ["-", "--", "-n", "-n5", "-5", "-e", "-rf", "-o", "-la", "--sort", "--rec", "--output=a", "--lines=", "a", ""]
WITH_OPTIONS = sorted((rules.READERS | rules.WRITERS).keys() - {"find", "echo", "date"})


@many
@given(st.sampled_from(WITH_OPTIONS), st.lists(st.sampled_from(OPTIONS), max_size=5))
def test_options_written_anew_mean_the_same_and_are_all_listed(program, typed):
    rule = (rules.READERS | rules.WRITERS)[program]
    try:
        parsed = rules.parse(program, rule, typed)
    except SaysoError:
        return
    listed = {f"-{letter}" for letter in rule.short} | {f"--{name.rstrip('=')}" for name in rule.long.split()}
    assert parsed.flags <= listed
    assert rules.parse(program, rule, [*parsed.options, "--", *parsed.operands]) == parsed
