import json

import pytest

from sayso import config
from sayso.app.guard import open_guard
from sayso.guard import Caller, Done, Failed, Refused, Tier, Waiting
from sayso.memory.turn import Turn

CONFIRMED = Caller("voice", lambda _: True)


@pytest.fixture
def guard():
    return open_guard()


def texts(memory):
    return [turn.text for turn in memory.archive.everything()]


def on_disk(home):
    return b"".join(path.read_bytes() for path in home.glob("sayso.db*")).lower()


def test_nothing_is_left_in_the_file_or_in_a_running_window(memory, guard, index, sayso, home):
    history = memory.history()
    for number in range(150):
        memory.keep_exchange(f"Note {number} is of no interest.", "Fine.")
        if number == 70:
            guard.audit.begin("voice", "goal").note("web_search", "zorblax clinic")
            guard.audit.begin("cli", "find my doctor is called Zorblax")
            guard.call("remember", {"text": "my doctor is called Zorblax"}, CONFIRMED)
            memory.keep_exchange("Remember that my doctor is called Zorblax.", "I'll remember that.")
    index()
    history.add("user", "My doctor is called Zorblax.")
    sayso("memory", "forget", "doctor", "zorblax")
    events = [event["id"] for event in guard.audit.events()]
    assert b"zorblax" in on_disk(home) and history.messages()

    sayso("memory", "forget", "Zorblax", "--execute")
    assert b"zorblax" not in on_disk(home) and b"doctor" not in on_disk(home)
    assert history.messages() == [] and memory.for_prompt("Who is my doctor?") == ""
    assert [event["id"] for event in guard.audit.events()][: len(events)] == events
    assert len(texts(memory)) == 300
    assert memory.search("note 71", 1)[0].stored.turn.text == "Note 71 is of no interest."


def test_forget_that_takes_the_last_exchange_and_its_fact(memory, guard):
    memory.keep_exchange("My brother's name is Tom.", "Nice.")
    guard.call("remember", {"text": "my sister's name is Ana"}, CONFIRMED)
    memory.keep_exchange("Remember that my sister's name is Ana.", "Done.")
    waiting = guard.call("forget", {}, Caller("voice"))
    assert isinstance(waiting, Waiting) and waiting.plan.tier is Tier.IRREVERSIBLE
    assert "Ana" in waiting.plan.facts["text"] and len(texts(memory)) == 5

    assert isinstance(guard.settle(waiting, True, CONFIRMED), Done)
    assert texts(memory) == ["My brother's name is Tom.", "Nice."]


def test_what_sayso_repeated_goes_too(memory, guard):
    memory.keep_exchange("My locker code is 4417.", "Got it.")
    memory.keep_exchange("My bike code is 9020.", "Okay.")
    memory.keep_exchange("How do I open that thing at the gym?", "Try 4417, I think.")
    guard.call("forget", {"about": next(memory.archive.everything()).id}, CONFIRMED)
    assert texts(memory) == ["My bike code is 9020.", "Okay.", "How do I open that thing at the gym?"]


def test_the_reply_to_an_imported_turn_goes_however_the_speakers_are_spelled(memory, guard, sayso):
    said = [("User", "My locker code is 4417."), ("ASSISTANT", "Got it."), ("Anna", "Hello.")]
    lines = [{"id": who, "speaker": who, "text": text, "time": "2025-03-31T14:05:00"} for who, text in said]
    sayso("memory", "import", "-", stdin="\n".join(map(json.dumps, lines)))
    guard.call("forget", {"about": "locker code"}, CONFIRMED)
    assert [turn.speaker for turn in memory.archive.everything()] == ["Anna"]


def test_only_a_spoken_request_is_taken_loosely(memory, guard, index):
    memory.keep_exchange("The boss shouted at me.", "")
    index()
    assert isinstance(guard.call("forget", {"about": "my boss"}, Caller("cli", lambda _: True)), Failed)
    assert isinstance(guard.call("forget", {"about": "my boss"}, CONFIRMED), Done)
    assert texts(memory) == []


def test_everything_means_what_was_there_at_the_preview(memory, guard):
    memory.keep_exchange("One.", "Two.")
    waiting = guard.call("forget", {"everything": True}, Caller("cli"))
    memory.keep_exchange("Three.", "")
    guard.settle(waiting, True, CONFIRMED)
    assert texts(memory) == ["Three."]


def test_private_mode_stores_nothing(memory, guard, home):
    memory.keep_exchange("Before.", "")
    memory.private = True
    memory.keep_exchange("Zorblax.", "Zorblax?")
    memory.keep_line("them", "Zorblax.", "Planning")
    assert "Private mode" in guard.call("remember", {"text": "Zorblax"}, CONFIRMED).message
    assert b"zorblax" not in on_disk(home)
    guard.call("forget", {}, CONFIRMED)
    assert texts(memory) == ["Before."]


def test_mcp_clients_recall_only_if_allowed_and_never_forget(guard, monkeypatch):
    client = Caller("mcp", lambda _: True)
    guard.call("remember", {"text": "The build uses Ninja."}, client)
    assert isinstance(guard.call("recall", {"query": "build"}, client), Refused)

    monkeypatch.setenv("SAYSO_MEMORY__SHARE_WITH_MCP", "true")
    sharing = open_guard(config.load())
    [hit] = sharing.call("recall", {"query": "build"}, client).result.facts["hits"]
    assert (hit["speaker"], hit["text"]) == ("assistant", "The build uses Ninja.")
    refused = sharing.call("forget", {"about": "build"}, client)
    assert isinstance(refused, Refused) and "Ninja" not in json.dumps(refused.record())


def test_what_was_forgotten_does_not_crowd_out_what_is_said_later(memory, guard, found):
    memory.add([Turn("user", f"There is food I can't eat, number {number}.") for number in range(80)])
    found("food I can't eat")
    guard.call("forget", {"everything": True}, CONFIRMED)
    memory.keep_exchange("Peanuts make me ill.", "")
    assert found("food I can't eat") == ["Peanuts make me ill."]


def test_with_no_match_nothing_is_executed(sayso):
    [line] = sayso("memory", "forget", "zorblax", "--execute", "--json", status=1).lines
    assert not line["ok"] and not line["executed"]


@pytest.mark.parametrize("what", [{"about": "zorblax"}, {"everything": True}])
def test_a_meetings_files_are_named_since_they_stay(memory, guard, home, what):
    (folder := home / "meetings" / "monday").mkdir(parents=True)
    memory.keep_line("Here", "Zorblax is secret.", "monday")
    waiting = guard.call("forget", what, Caller("cli"))
    assert str(folder) in waiting.message and str(folder) in guard.settle(waiting, True, Caller("cli")).message
