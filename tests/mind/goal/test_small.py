import pytest

from sayso.app.chat import open_chat
from sayso.config.goal import GoalSettings
from sayso.config.model import ModelChoice
from sayso.core.errors import SaysoError
from sayso.engines.chat.catalogue import SMALL
from sayso.mind.goal import Face, Goal, Worker, small
from sayso.tools import Catalogue
from tests.support.goals import Person
from tests.support.guarded import NOBODY, files_in, fill, guard_for

FOLDERS = ["/me/Downloads", "/me/Documents"]


@pytest.mark.parametrize(
    ("tool", "request_", "arguments"),
    [
        ("organize_files", "Tidy my download folder by date.", {"path": "/me/Downloads", "by": "date"}),
        ("organize_files", 'sort out "~/Old Downloads" please', {"path": "~/Old Downloads"}),
        ("backup_sync", "back up my documents to /mnt/usb.", {"source": "/me/Documents", "destination": "/mnt/usb"}),
        ("files", "read notes.txt in documents", {"action": "read", "path": "/me/Documents/notes.txt"}),
        ("disk_audit", "what takes up the space?", {}),
    ],
)
def test_what_the_request_settles_needs_no_model(tool, request_, arguments):
    form = small.form(Catalogue()[tool], request_, FOLDERS)
    assert (form.known, form.open) == (arguments, {})


def test_a_folder_is_never_invented():
    with pytest.raises(SaysoError, match="which path"):
        small.form(Catalogue()["organize_files"], "tidy up", FOLDERS)


async def test_the_real_small_model_uses_tools(tmp_path):
    guard = guard_for(downloads := fill(tmp_path / "Downloads", ["a.pdf"]))
    async with open_chat(ModelChoice(name=SMALL), "en", print) as chat:
        worker, face = Worker(chat, lambda _: 0, guard, GoalSettings()), Face("voice", Person(True))
        tidied = await worker.pursue(Goal("tidy my downloads", tool="organize_files"), face)
        told = await worker.pursue(Goal("Remember that my locker is number 12.", tool="remember"), face)
    assert tidied.status == told.status == "done"
    assert "a.pdf" not in files_in(downloads)
    assert "number 12" in guard.call("recall", {"query": "locker"}, NOBODY).result.text
