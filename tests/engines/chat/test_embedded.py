"""The real SmolLM2 in the real child process."""

import json
import subprocess
import sys
from contextlib import suppress
from unittest import mock

import httpx2
import psutil
import pytest

from sayso.app.chat import open_chat
from sayso.config.model import ModelChoice
from sayso.core.errors import SaysoError
from sayso.core.tasks import beside
from sayso.core.tether import is_alive
from sayso.engines import hub
from sayso.engines.chat import advice, catalogue
from sayso.engines.chat.catalogue import LARGE, MEDIUM, SMALL, Machine
from sayso.engines.chat.embedded import Embedded
from sayso.engines.chat.protocol import ChatFailed, Text, ToolOffer, ToolsRefused
from tests.support.model_server import ModelServer
from tests.support.processes import launched
from tests.support.waiting import until, wait_until

MODEST = Machine(2, 8, False)
SYSTEM = [{"role": "system", "content": "You are a voice assistant. Answer in one short sentence."}]
QUESTION = [*SYSTEM, {"role": "user", "content": "What is the capital of France?"}]


@pytest.fixture(autouse=True)
def two_cores_and_an_ollama(monkeypatch):
    monkeypatch.setattr(catalogue, "this_machine", lambda: MODEST)
    with ModelServer(models=["qwen3:8b"]) as ollama:
        monkeypatch.setenv("OLLAMA_HOST", f"127.0.0.1:{ollama.server_port}")
        yield ollama


def server_processes(parent=None):
    return [each for each in psutil.Process(parent).children() if "llama_server" in " ".join(each.cmdline())]


def server_process(parent=None):
    (child,) = server_processes(parent)
    return child


async def ask(chat, **options):
    *text, usage = [piece async for piece in chat.stream(QUESTION, **{"max_tokens": 20} | options)]
    assert all(isinstance(piece, Text) for piece in text)
    return "".join(piece.text for piece in text), usage


async def test_it_answers_from_a_cached_prefix(two_cores_and_an_ollama):
    notes = []
    async with open_chat(ModelChoice(), "en", notes.append) as chat:
        await chat.warm(SYSTEM)
        text, usage = await ask(chat)
        assert "Paris" in text and usage.cached_tokens > 15
        schema = {"type": "object", "properties": {"city": {"enum": ["Oslo"]}}, "required": ["city"]}
        assert json.loads((await ask(chat, schema=schema, max_tokens=60))[0]) == {"city": "Oslo"}

        first = server_process()
        (address,) = {socket.laddr for socket in first.net_connections() if socket.status == "LISTEN"}
        assert address.ip == "127.0.0.1"
        keyless = httpx2.post(f"http://127.0.0.1:{address.port}/v1/chat/completions", json={}, trust_env=False)
        assert keyless.status_code == 401

        with pytest.raises(ToolsRefused):
            await ask(chat, tools=[ToolOffer("get_time", "The time.", {"type": "object"})])

    assert not first.is_running()
    async with open_chat(ModelChoice(), "en", notes.append):
        (note,) = notes
    assert "qwen3:8b" in note and two_cores_and_an_ollama.url in note


async def test_a_child_that_dies_or_hangs_is_replaced():
    notes = []
    async with open_chat(ModelChoice(name=SMALL), "en", notes.append) as chat:
        server_process().kill()  # idle, and asked before its death is noticed
        assert "Paris" in (await ask(chat))[0]

        speaking = server_process()
        with pytest.raises(ChatFailed, match="cut off"):
            async for _ in chat.stream([{"role": "user", "content": "Write a long story."}]):
                with suppress(psutil.NoSuchProcess):
                    speaking.kill()
        with mock.patch.object(chat, "_timeout_s", 1):  # for the child that is to hang, and no other
            await chat.start()

        server_process().suspend()
        with pytest.raises(ChatFailed, match="no word"):
            await ask(chat)
        assert "Paris" in (await ask(chat))[0]
        last = server_process()
    assert not last.is_running()
    assert len(notes) == 3 and all("Starting it again" in note for note in notes)


async def test_closing_ends_a_child_that_is_still_loading():
    chat = Embedded(catalogue.model_file(SMALL, MODEST, "en", print), MODEST, 30, print)
    async with beside(chat.start()):
        await until(server_processes)
    await chat.aclose()
    assert not server_processes()


def test_the_child_ends_when_sayso_is_killed():
    script = f"""
import asyncio
from sayso.app.chat import open_chat
from sayso.config.model import ModelChoice
async def main():
    async with open_chat(ModelChoice(name={SMALL!r}), "en", print):
        print("ready", flush=True)
        await asyncio.sleep(60)
asyncio.run(main())
"""
    with launched([sys.executable, "-c", script], stdout=subprocess.PIPE) as parent:
        assert parent.stdout.readline().strip() == b"ready"
        child = server_process(parent.pid)
    wait_until(lambda: not is_alive(child))


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("{folder}/broken.gguf", "Cannot load .*broken.gguf: .*magic"),
        ("{folder}/gone.gguf", "no gone.gguf"),
        ("qwen3", "base_url"),
    ],
)
async def test_a_bad_model_is_explained(tmp_path, name, cause):
    (tmp_path / "broken.gguf").write_text("<html>Not a model</html>")
    with pytest.raises(SaysoError, match=cause):
        async with open_chat(ModelChoice(name=name.format(folder=tmp_path)), "en", print):
            pass


@pytest.mark.parametrize(
    ("machine", "language", "model"),
    [
        (Machine(2, 24, False), "en", SMALL),
        (Machine(8, 4, False), "en", SMALL),
        (Machine(2, 8, False), "ru", MEDIUM),
        (Machine(4, 7.6, False), "en", MEDIUM),
        (Machine(8, 15.5, False), "zh", LARGE),
    ],
)
def test_the_model_suits_the_machine_and_language(machine, language, model):
    assert catalogue.default_model(machine, language) == model


def test_the_small_model_stands_in_when_a_download_fails(monkeypatch):
    fetch, notes = hub.fetch, []

    def without_qwen(source, name):
        if "Qwen" in source:
            raise hub.DownloadFailed("No network.")
        return fetch(source, name)

    monkeypatch.setattr(hub, "fetch", without_qwen)
    assert "SmolLM2" in catalogue.model_file(None, Machine(8, 32, False), "en", notes.append).name
    assert notes == ["No network. Using the small model for now."]
    assert "SmolLM2" in catalogue.model_file(None, Machine(8, 32, False), "zh", notes.append).name
    assert "knows only English" in notes[1]


async def test_advice_for_an_ollama_with_no_models(two_cores_and_an_ollama):
    two_cores_and_an_ollama.models = []
    assert "For better answers" in await advice.about_small_model("Tiny")
