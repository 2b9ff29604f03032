"""History and memory, as a conversation uses them."""

import asyncio

from sayso.core.language import language
from sayso.mind import dialogue
from tests.support.conversing import conversing
from tests.support.model_server import Reply
from tests.support.waiting import until

say = language("en").say


async def test_history_and_memory_hold_only_the_words_heard():
    async with conversing("Once upon a time. There was a dragon.", "Very well.") as user:
        user.playing = False
        user.conversation.type("Tell me a story.")
        await user.hears_part(len("Once upon a time."))
        user.playing = True
        await user.ask("Make it a poem instead.")
        heard = [message["content"] for message in user.server.requests[-1].messages[1:]]
        assert heard == ["Tell me a story.", "Once upon a time.", "Make it a poem instead."]
        await until(lambda: user.stored == [*heard, "Very well."])


async def test_a_fact_is_recalled_in_a_later_conversation():
    async with conversing() as user:
        assert await user.ask("Remember that my sister is called Anna.") == say("remembered")
    async with conversing() as user:
        await user.ask("What is my sister called?")
        await user.ask("Tell me a joke.")
        question, joke = (request.messages[-1]["content"] for request in user.server.requests)
        assert "Anna" in question
        assert question.endswith("What is my sister called?")
        assert joke == "Tell me a joke."


async def test_forgetting_is_read_back_and_leaves_nothing(home):
    async with conversing("How nice.") as user:
        await user.ask("I once owned a zebra.")
        read_back = await user.ask("Forget that.")
        assert "zebra" in read_back
        assert "zebra" in await user.ask("Yes.")
        assert (await user.ask("Confirm.")).endswith(say("forgotten"))
        await user.ask("Tell me a joke.")
        assert "zebra" not in str(user.server.requests[-1].messages)
    assert not any(b"zebra" in path.read_bytes() for path in home.iterdir() if path.is_file())


async def test_private_mode_stores_nothing_and_ends_its_history():
    async with conversing("How nice.") as user:
        assert await user.ask("Go into private mode.") == say("private_on")
        await user.ask("I once owned a zebra.")
        assert "Private mode is on" in await user.ask("Remember that I like tea.")
        assert await user.ask("Turn off private mode.") == say("private_off")
        await user.ask("Tell me a joke.")
        assert "zebra" not in str(user.server.requests[-1].messages)
        await until(lambda: user.stored == ["Tell me a joke.", "How nice."])


async def test_folding_waits_for_silence_and_gives_way(monkeypatch):
    monkeypatch.setenv("SAYSO_MEMORY__WINDOW_TOKENS", "200")
    summaries = [Reply("Too late.", delay_s=30), "They like jokes."]

    def model(request):
        return summaries.pop(0) if "Summarise" in request.messages[-1]["content"] else "Ha. " * 30

    async with conversing(model) as user:
        for _ in range(4):
            await user.ask("Tell me a joke.")
        await asyncio.sleep(0.1)
        assert len(user.server.requests) == 4

        monkeypatch.setattr(dialogue, "IDLE_S", 0.05)
        await user.ask("Tell me a joke.")
        await until(lambda: len(summaries) == 1)
        folding = user.server.requests[-1]
        await user.ask("Tell me a joke.")
        await until(folding.abandoned.is_set)

        await until(lambda: not summaries)
        await until(user.mind._dialogue._folding.done)
        await user.ask("Tell me a joke.")
        assert "They like jokes." in str(user.server.requests[-1].messages)
