"""Against the facts that the real tools give."""

# ruff: noqa: F811
import re

import pytest

from sayso.core.language import codes, language
from sayso.guard import Plan, Waiting
from sayso.mind.wording import word_outcome, word_summary, word_undone
from sayso.mouth.speakable import speakable
from tests.support.guarded import NOBODY, YES, call, fill, guard, root  # noqa: F401

EN, RU = language("en"), language("ru")


def test_tidying_from_question_to_undo(call, guard, root):
    assert word_outcome(call("organize_files", path=root), EN) == "There's nothing to change."
    fill(root, ["a.pdf", "b.pdf"])
    waiting = call("organize_files", NOBODY, path=root)
    assert word_outcome(waiting, EN) == f"For Downloads, I would move 2 files and make 1 folder. {EN.say('ask_yes')}"
    assert "переместить 2 файла и создать одну папку" in word_outcome(waiting, RU)
    assert word_outcome(guard.settle(waiting, True, YES), EN).startswith("Done.")
    assert word_undone(guard.undo(), EN).startswith("Undone.")


def test_what_cannot_be_undone_is_read_back():
    waiting = Waiting(
        "run", "run_shell", 1, Plan("Run `make {all} a/b.c`.", action={"words": ["make", "{all}", "a/b.c"]})
    )
    said = word_outcome(waiting, EN)
    assert speakable(said) == f"I would run this: make all a b c. {EN.say('ask_confirm')}"
    assert "make {all} a/b.c" in said


@pytest.mark.parametrize("code", ["ru", "zh"])
def test_no_english_is_spoken_in_another_language(call, root, tmp_path, code):
    spoken = language(code)
    fill(root, ["1.pdf", ".env"])
    reasons = {
        "reason_outside": call("organize_files", path=tmp_path),
        "reason_protected": call("files", action="read", path=root / ".env"),
        "reason_runnable": call("files", action="write", path=root / "1.desktop", content="1"),
        "reason_program": call("run_shell", command="curl"),
        "reason_missing": call("disk_audit", path=root / "2"),
        "reason_shown": call("run_shell", command="ls | wc"),
    }
    for message, outcome in reasons.items():
        said = word_outcome(outcome, spoken)
        assert speakable(said).endswith(spoken.say(message)) and outcome.message[:20] in said
    order = {"goal": "1", "check": "2", "budget_usd": 1.0, "sandboxed": False}
    plans = [
        call("files", NOBODY, action="open", path=root / "1.pdf"),
        Waiting("run", "web_search", 1, Plan("Search.", action={}, detail="1", harmless=True)),
        Waiting("run", "forget", 1, Plan("Forget everything.", facts={"turns": 2}, action={})),
        Waiting("run", "auto_mode", 1, Plan("Have it work.", facts={"agent": "3", "path": "/4"}, action=order)),
    ]
    said = [word_outcome(each, spoken) for each in [*reasons.values(), *plans]]
    said.append(word_summary(call("files", action="list", path=root), spoken))
    assert re.findall("[A-Za-z]+", " ".join(map(speakable, said))) == ["pdf"]


def test_a_refusal_gives_its_reason(call, tmp_path):
    refused = call("organize_files", path=tmp_path)
    assert word_outcome(refused, EN).startswith("I'm not allowed to do that. ")


@pytest.mark.parametrize("code", codes())
def test_a_disk_audit_names_the_largest_first(call, root, code):
    fill(root, {"films/big": "x" * 900_000, "middle.iso": "x" * 500_000, "notes/small": "x"})
    said = word_outcome(call("disk_audit", path=root), language(code))
    assert said.index("films") < said.index("middle.iso") < said.index("notes")


def test_files_are_named_with_their_folders(call, root):
    fill(root, ["taxes/lease.pdf"])
    assert (
        word_outcome(call("file_search", query="lease .pdf", path=root), EN) == "I found 1 file. lease.pdf is in taxes."
    )
    assert word_outcome(call("file_search", query="will", path=root), RU) == RU.say("no_files")


def test_system_info_answers_what_was_asked(call):
    info = call("system_info")
    assert "memory" in word_outcome(info, EN, "how much RAM is free")
    assert "memory" not in word_outcome(info, EN, "how much disk space is there")
    assert word_outcome(info, RU, "сколько памяти").startswith("Свободно")


def test_other_results_are_left_to_a_model(call, root):
    assert word_outcome(call("files", action="list", path=root), EN) is None


def test_a_folder_bound_for_the_trash_is_called_one(call, root):
    fill(root, ["Taxes/a.pdf"])

    def question(name):
        return word_outcome(call("files", NOBODY, action="trash", path=root / name), EN)

    assert question("Taxes").startswith("I would put the folder Taxes in the trash, with all that it holds.")
    assert question("Taxes/a.pdf").startswith("I would put a.pdf in the trash.")


@pytest.mark.parametrize(
    ("code", "asked", "answer"),
    [
        ("en", "How many days until Friday?", "3 days. That's"),
        ("ru", "Сколько дней до пятницы?", "Три дня. Это"),
        ("zh", "离周五还有几天？", "三天。那天是"),
    ],
)
def test_a_count_of_days_comes_before_the_date(call, code, asked, answer):
    assert word_outcome(call("get_time", days_ahead=3), language(code), asked).startswith(answer)
