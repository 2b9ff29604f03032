import json

from sayso.core.language import language
from tests.support.conversing import conversing
from tests.support.delegating import committed
from tests.support.guarded import root  # noqa: F401
from tests.support.waiting import until

say = language("en").say


async def test_claude_works_in_the_background_and_its_change_is_put_to_the_user(root, monkeypatch):  # noqa: F811
    monkeypatch.chdir(project := committed(root / "project", {"app.py": "old\n"}))
    monkeypatch.setenv("SAYSO_CODING__AGENTS__CLAUDE__COMMAND", json.dumps(["sh", "-c", "sleep 2; cat > app.py"]))
    async with conversing("Paris.") as user:
        question = await user.ask("Have Claude fix the failing test.")
        assert "Claude Code" in question and question.endswith(say("ask_confirm"))
        user.say("Confirm.")
        await until(lambda: len(user.replies) > 1)
        await user.silence()
        user.say("What is the capital of France?")
        await user.hears("Paris.")
        assert not any(say("ask_yes") in reply for reply in user.replies)
        await user.hears(say("ask_yes"))
        await user.silence()
        assert (project / "app.py").read_text() == "old\n"
        await user.ask("Yes.")
        assert (project / "app.py").read_text().startswith("fix the failing test")
