import io
import json
import signal
import subprocess
import sys
from datetime import UTC, datetime
from functools import partial
from time import sleep

import pytest

from sayso.core.errors import SaysoError
from sayso.memory import jsonl

WRITER = """
import itertools, sys
from sayso import config
from sayso.memory.long_term import open_memory
memory = open_memory(config.load())
for number in itertools.count():
    memory.keep_exchange(f"{sys.argv[1]} {number}", "Yes.")
    print(number, flush=True)
"""


def line(**changes):
    return json.dumps({"id": "a", "speaker": "Ben", "text": "Привет 你好", "time": "2023-05-18T13:56:00"} | changes)


def read(text):
    return jsonl.read(io.BytesIO(text if isinstance(text, bytes) else text.encode()), "file")


def test_two_writers_that_are_killed_lose_no_finished_turn(memory):
    writers = {name: subprocess.Popen([sys.executable, "-c", WRITER, name], stdout=subprocess.PIPE) for name in "ab"}
    finished = {f"{name} {int(writer.stdout.readline())}" for _ in range(30) for name, writer in writers.items()}
    for name, writer in writers.items():
        writer.kill()
        finished |= {f"{name} {int(number)}" for number in writer.communicate()[0].split()[1:]}
    stored = [turn.text for turn in memory.archive.everything()]
    assert finished <= set(stored) and set(stored[1::2]) == {"Yes."}


def test_export_then_import_gives_the_same_memory(sayso, memory, tmp_path, monkeypatch):
    sayso("memory", "import", "-", stdin=f"{line()}\n{line(text='Same id, other words.')}\n{line(id=None)}")
    sayso("run", "remember", "--params", '{"text": "I take tea.\\nNo sugar."}')
    memory.keep_line("them", "Hello.", "Planning")
    file = tmp_path / "memory.jsonl"
    sayso("memory", "export", file)
    assert "exists" in sayso("memory", "export", file, status=1).stderr

    monkeypatch.setenv("SAYSO_HOME", str(tmp_path / "other"))
    assert sayso("memory", "import", file, "--json").lines == [{"imported": 5, "skipped": 0}]
    assert sayso("memory", "import", file, "--json").lines == [{"imported": 0, "skipped": 5}]
    assert sayso("memory", "export").stdout == file.read_text(encoding="utf-8")
    assert [fact["text"] for fact in sayso("memory", "list", "--facts", "--json").lines] == ["I take tea.\nNo sugar."]
    answers = sayso("memory", "search", "--top", "1", "--json", stdin="sugar\n\nother words\n").lines
    assert [[hit["text"][:4] for hit in answer["hits"]] for answer in answers] == [["I ta"], [], ["Same"]]


def test_a_bad_line_is_named_and_nothing_is_imported(sayso, memory):
    assert "line 3" in sayso("memory", "import", "-", stdin=f"{line()}\n\n{{oops", status=1).stderr
    assert memory.archive.count() == 0


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (line(time="05/08/2023"), "more than one date"),
        (line(time="May 2023"), "write it like"),
        (line(time="soon"), "not a time"),
        (line(time="18 May 2023 13:56 IST"), "not a time"),
        (line(text=None), 'no "text"'),
        (line(text="\ud800"), "UTF-8"),
        (line(speaker=[]), "must be text"),
        (line().encode("utf-16"), "UTF-8"),
        ("[1]", "must be an object"),
        ("[" * 100_000, "nested"),
        ("x" * 2_000_000, "longer"),
    ],
    ids=lambda value: ascii(value)[-30:],
)
def test_bad_lines_say_why(text, cause):
    with pytest.raises(SaysoError, match=f"line 1: .*{cause}"):
        read(text)


def test_a_mark_crlf_and_blank_lines_change_nothing():
    assert read(f"\ufeff{line()}\r\n\r\n  \r\n") == read(line())


@pytest.mark.parametrize(
    "time",
    [
        "2023-05-18 13:56",
        "2023/05/18 13:56",
        "18.05.2023 13:56",
        "5/18/2023 1:56 PM",
        "1:56 pm on 18 May, 2023",
        "2023年5月18日 13:56",
    ],
)
def test_local_times(time):
    assert read(line(time=time))[0].time == datetime(2023, 5, 18, 13, 56)


@pytest.mark.parametrize(
    "time",
    ["2023-05-18T13:56:00.000Z", "Thu, 18 May 2023 15:56:00 GMT+2", "2023-05-18 13:56 UTC", 1684418160, 1684418160000],
)
def test_times_with_a_zone(time):
    assert read(line(time=time))[0].time == datetime(2023, 5, 18, 13, 56, tzinfo=UTC)


@pytest.mark.parametrize("intact", [0, 0.5])
def test_a_damaged_database_is_reported_and_kept(sayso, home, intact):
    sayso("memory", "import", "-", "--no-index", stdin="\n".join(line(id=number) for number in range(3000)))
    whole = (home / "sayso.db").read_bytes()
    damaged = whole[: int(len(whole) * intact)].ljust(len(whole), b"x")
    (home / "sayso.db").write_bytes(damaged)
    assert "sayso.db" in sayso("memory", "export", status=1).stderr
    assert (home / "sayso.db").read_bytes() == damaged


@pytest.mark.skipif(sys.platform == "win32", reason="sends SIGINT")
def test_an_interrupted_import_keeps_every_turn_and_says_how_to_go_on(sayso, memory, tmp_path):
    file = tmp_path / "turns.jsonl"
    file.write_text("\n".join(line(id=number) for number in range(2500)))
    command = [sys.executable, "-m", "sayso", "memory", "import", file]
    heed_ctrl_c = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # a background job inherits ignoring it
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, preexec_fn=heed_ctrl_c) as importing:
        assert [importing.stderr.readline().strip() for _ in "12"] == ["Storing", "Indexing"]
        sleep(0.1)
        importing.send_signal(signal.SIGINT)
        assert "`sayso memory index`" in importing.stderr.read()
    waiting = memory.meanings.backlog()
    assert memory.archive.count() == 2500 and waiting
    assert sayso("memory", "index", "--json").lines == [{"indexed": waiting}]
