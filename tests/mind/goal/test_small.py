from pathlib import Path

import pytest

from sayso.app.chat import open_chat
from sayso.config.goal import GoalSettings
from sayso.config.model import ModelChoice
from sayso.engines.chat.catalogue import SMALL
from sayso.mind.goal import Call, Face, Goal, Unclear, Worker, small
from sayso.mind.parsing.folders import usual_folder
from sayso.tools import Catalogue
from tests.support.goals import Person
from tests.support.guarded import files_in, fill, guard_for

DOWNLOADS, DOCUMENTS = usual_folder("downloads"), usual_folder("documents")


@pytest.mark.parametrize(
    ("tool", "request_", "arguments"),
    [
        ("organize_files", "Tidy my download folder by date.", {"path": DOWNLOADS, "by": "date"}),
        ("organize_files", 'sort out "~/Old Downloads" please', {"path": "~/Old Downloads"}),
        ("backup_sync", "back up my documents to /mnt/usb.", {"source": DOCUMENTS, "destination": "/mnt/usb"}),
        ("files", "read notes.txt in documents", {"action": "read", "path": str(Path(DOCUMENTS, "notes.txt"))}),
        ("files", "delete a.txt from Downloads", {"action": "trash", "path": str(Path(DOWNLOADS, "a.txt"))}),
    ],
)
def test_what_the_request_settles_needs_no_model(tool, request_, arguments):
    form = small.form(Catalogue()[tool], request_)
    assert (form.known, form.open) == (arguments, {})


@pytest.mark.parametrize(
    ("tool", "request_"),
    [
        ("organize_files", "tidy up"),
        ("get_time", "what day is Christmas"),
        ("files", "delete the old file in my Taxes folder"),
        ("files", "move the report from downloads to b.txt"),
    ],
)
def test_nothing_is_invented(tool, request_):
    with pytest.raises(Unclear):
        small.form(Catalogue()[tool], request_)


async def test_the_real_small_model_uses_tools(tmp_path):
    guard = guard_for(downloads := fill(tmp_path / "Downloads", ["a.pdf"]))
    seen = []
    async with open_chat(ModelChoice(name=SMALL), "en", print) as chat:
        worker, face = Worker(chat, lambda _: 0, guard, GoalSettings()), Face("voice", Person(True))
        tidied = await worker.pursue(Goal(f"tidy {downloads}", tool="organize_files"), face)
        face = Face("voice", preview=True, progress=seen.append)
        await worker.pursue(Goal("run the command git status", tool="run_shell"), face)
    assert tidied.status == "done"
    assert "a.pdf" not in files_in(downloads)
    assert seen[0] == Call("run_shell", {"command": "git status"})
