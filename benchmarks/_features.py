"""Each feature's request, its input, and the proof that it worked. Inputs come from a seed."""

import json
import os
import random
import shutil
import subprocess
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import soundfile

from benchmarks._scratch import SAYSO, configure, give_memory, scratch_home, weather_service
from benchmarks.watching import paint
from sayso.app.guard import open_guard
from sayso.core.clock import RATE
from sayso.guard import Caller
from tests.support.delegating import committed
from tests.support.documents import write_pdf
from tests.support.loopback import Exchange, LoopbackServer
from tests.support.model_server import ModelServer, Reply, Request
from tests.support.pulse import SoundServer
from tests.support.screens import virtual_screen
from tests.support.spoken import speech

WORDS = "river window paper morning little yellow market number winter people table garden letter story music".split()  # noqa: SIM905
KINDS = ("pdf", "jpg", "png", "docx", "zip", "mp3", "txt", "csv")
# Planted in each input. An answer that holds it has come all the way through.
MARK = "walrus"
FACT, SECRET = f"my favourite animal is the {MARK}", "my locker is number 42"
STORY = "Once upon a time there was a boat."
CALLS, SPOKEN = ("cli", "stdio", "http"), ("page", "voice")


@dataclass(frozen=True)
class Feature:
    size: str
    """Empty where the input has none."""
    request: str | None
    """In words, for the conversation."""
    params: Mapping[str, Any] = field(default_factory=dict)
    proof: str | Callable[[], bool] = MARK
    """A pattern for the answer, or a look at the files."""
    prepare: Callable[[], object] = dict
    """Before each run, and not timed."""
    through: Sequence[str] = (*CALLS, *SPOKEN)
    command: Sequence[str] = ()
    """Where it is no tool, and so not `sayso run`."""
    button: Callable[[], dict[str, Any]] | None = None
    """Where the page has a control for it, what that sends."""


class Computer:
    """Where the features are tried, with inputs of `scale` times the usual size."""

    def __init__(self, home: Path, sound: SoundServer, scale: int) -> None:
        self.home, self.sound, self.scale = home, sound, scale
        self.trying = ""
        self._chance = random.Random(scale)
        self._last_run = ""
        self.features = self._features()

    def _features(self) -> dict[str, Feature]:
        n, home, tree, project = self.scale, self.home, "~/Pictures", "~/Documents/project"
        turns, files, many = f"{10_000 * n:,} turns", f"{200 * n:,} files", f"{5000 * n:,} files"
        big_tree, repository = cache(self._big_tree), cache(self._repository)
        fact = cache(lambda: self._call("remember", text=FACT))
        work = {"goal": "Add a changelog", "working_dir": project}
        changed = (home / "Documents/project/CHANGELOG").exists

        def unchanged() -> None:
            repository()
            (home / "Documents/project/CHANGELOG").unlink(missing_ok=True)

        def loose() -> int:
            return sum(path.is_file() for path in (home / "Downloads").iterdir())

        def holds(folder: str, pattern: str, count: int) -> Callable[[], bool]:
            return lambda: len(list((home / folder).glob(pattern))) == count

        return {
            "get_time": Feature("", "What time is it?", proof=r"\d"),
            "system_info": Feature("", "How much memory is free on this computer?", proof="memory"),
            "timer": Feature(
                f"{3 * n} timers", "Set a timer for two hours.", {"seconds": 7200}, "2 hours|7200", self._timers
            ),
            "weather": Feature(
                f"{n} days", f"Tell me the weather {'today' if n == 1 else f'for the next {n} days'}?", {"days": n},
                "Bergen",
            ),
            "web_search": Feature(f"{10 * n} hits", "Search the web for the largest seal.", {"query": "largest seal"}),
            "file_search": Feature(
                many, "Find the passport file in my pictures.", {"query": "passport", "path": tree}, prepare=big_tree
            ),
            "disk_audit": Feature(many, "How big is my pictures folder?", {"path": tree}, prepare=big_tree),
            "run_shell": Feature(
                many, "Run the find command in the terminal.", {"command": f"find {tree} -name 'passport*'"},
                prepare=big_tree,
            ),
            "files": Feature(
                files, "List the files in my downloads folder.", {"action": "list", "path": "~/Downloads"},
                prepare=self._downloads,
            ),
            "organize_files": Feature(
                files, "Tidy my downloads folder.", {"path": "~/Downloads"}, lambda: not loose(), self._downloads,
                (*CALLS, *SPOKEN, "browser"),
            ),
            "undo": Feature(
                files, "Undo that.", {}, lambda: loose() == 200 * n, self._tidied, ("cli", *SPOKEN), ["undo"],
                lambda: {"do": "undo", "run": self._last_run},
            ),
            "backup_sync": Feature(
                files, "Back up my downloads folder.", {"source": "~/Downloads", "destination": "~/Desktop/backup"},
                holds("Desktop/backup", "*", 200 * n), lambda: (self._downloads(), self._emptied("Desktop")),
            ),
            "transcode_media": Feature(
                f"{10 * n} s of sound", "Turn the recording into an MP3.", {"path": "~/Music", "format": "mp3"},
                holds("Music", "*/*.mp3", 1), self._recording,
            ),
            "document_qa": Feature(
                f"{30 * n} new pages", "What does the contract say about pets?",
                {"question": "Which pets are allowed?", "path": "~/Documents/contract.pdf"}, prepare=self._contract,
            ),
            "screenshot": Feature(f"{n} megapixels", "What's on my screen?"),
            "remember": Feature(
                turns, "Remember that I like green tea.", {"text": "I like green tea"}, "I'll remember"
            ),
            "recall": Feature(turns, "What is my favourite animal?", {"query": "my favourite animal"}, prepare=fact),
            "memory_search": Feature(
                turns, None, prepare=fact, through=("cli", "page"), command=["memory", "search", "my favourite animal"],
                button=lambda: {"do": "search", "query": "my favourite animal"},
            ),
            "forget": Feature(
                turns, "Forget what I said about my locker.", {"about": "locker is number"}, "[Ff]orgot",
                lambda: self._call("remember", text=SECRET), ("cli", *SPOKEN),
            ),
            "ask": Feature(
                turns, "Tell me a story about the sea.", proof=STORY, through=("cli", *SPOKEN),
                command=["ask", "Tell me a story about the sea."],
            ),
            "delegate_coding": Feature(files, "Ask the coding agent to add a changelog.", work, changed, unchanged),
            "auto_mode": Feature(files, None, work, changed, unchanged, CALLS),
            "inspect_application": Feature(
                files, None, {"goal": "How does it sync?", "target": project}, prepare=repository, through=CALLS
            ),
            "speak": Feature(f"{n} words, played", None, {"text": self._prose(n)}, "Spoken", through=CALLS),
            "listen": Feature("", None, {"seconds": 0.5}, "No speech", through=CALLS),
            "say": Feature(
                f"{15 * n} words", None, {}, lambda: soundfile.info(home / "Videos/said.wav").duration > 3 * n,
                lambda: self._emptied("Videos"), ["cli"], ["say", self._prose(15 * n), "-o", f"{home}/Videos/said.wav"],
            ),
            "transcribe": Feature(
                f"{15 * n} words", None, {}, "[Ee]lephant", cache(self._dictation), ["cli"],
                ["transcribe", f"{home}/dictation.wav"],
            ),
        }  # fmt: skip

    def reply(self, request: Request) -> Reply:
        """The chat model. It calls the tool being tried, and then says whether the mark came back."""
        offered = [tool["function"]["name"] for tool in request.body.get("tools", ())]
        if request.messages[-1]["role"] == "tool":
            return Reply(f"I found the {MARK}." if MARK in request.messages[-1]["content"] else "That is over.")
        if self.trying in offered:
            return Reply(calls=[(self.trying, dict(self.features[self.trying].params))])
        recalled = self.trying == "recall" and FACT in json.dumps(request.messages)
        return Reply(f"It is the {MARK}." if recalled else STORY)

    def hits(self, address: str) -> dict[str, Any]:
        excerpts = [f"The {MARK} is the largest seal.", *(self._prose(30) for _ in range(10 * self.scale - 1))]
        pages = enumerate(excerpts)
        return {"results": [{"title": text[:20], "url": f"{address}/{at}", "content": text} for at, text in pages]}

    def _prose(self, words: int) -> str:
        drawn = self._chance.choices(WORDS, k=words)
        return " ".join(" ".join(drawn[at : at + 8]).capitalize() + "." for at in range(0, words, 8))

    def _name(self, number: int) -> str:
        return f"{self._chance.choice(WORDS)} {number}.{self._chance.choice(KINDS)}"

    def _call(self, tool: str, **params: object) -> None:
        with closing(open_guard()) as guard:
            outcome = guard.call(tool, params, Caller("cli", approve=lambda _: True))
        assert not outcome.exit_status, outcome.message
        self._last_run = outcome.run

    def _emptied(self, name: str) -> Path:
        shutil.rmtree(folder := self.home / name, ignore_errors=True)
        folder.mkdir()
        return folder

    def _timers(self) -> None:
        self._call("timer", seconds=10_000)  # so that there is one to cancel
        self._call("timer", action="cancel", all=True)
        for number in range(3 * self.scale - 1):
            self._call("timer", seconds=10_000 + number)

    def _big_tree(self) -> None:
        top = self._emptied("Pictures")
        for number in range(5000 * self.scale):
            if number % 25 == 0:
                (folder := top / str(number // 1000) / str(number)).mkdir(parents=True)
            (folder / self._name(number)).touch()
        (top / f"passport {MARK}.pdf").write_bytes(bytes(2**20))

    def _downloads(self) -> None:
        folder = self._emptied("Downloads")
        for name in [f"a {MARK}.txt", *map(self._name, range(1, 200 * self.scale))]:
            (folder / name).write_bytes(self._chance.randbytes(self._chance.randrange(20_000)))
            os.utime(folder / name, (1e9, 1e9))

    def _tidied(self) -> None:
        self._downloads()
        self._call("organize_files", path="~/Downloads")

    def _recording(self) -> None:
        noise = np.random.default_rng(self.scale).normal(0, 0.1, 10 * self.scale * 44_100)
        soundfile.write(self._emptied("Music") / "recording.wav", noise, 44_100)

    def _contract(self) -> None:
        pages = [self._prose(400) for _ in range(30 * self.scale)]
        pages[len(pages) * 2 // 3] += f" The only pets allowed are a cat and a {MARK}."
        write_pdf(self.home / "Documents/contract.pdf", pages)

    def _repository(self) -> None:
        sources = {f"part{number // 20}/file{number}.py": self._prose(300) for number in range(200 * self.scale)}
        committed(self.home / "Documents/project", sources)

    def _dictation(self) -> None:
        soundfile.write(self.home / "dictation.wav", speech(f"{self._prose(15 * self.scale - 2)} An elephant."), RATE)


class _Search(Exchange):
    def do_GET(self) -> None:
        self._json(200, self.server.hits)


@contextmanager
def computer(scale: int) -> Iterator[Computer]:
    with ExitStack() as stack:
        home = stack.enter_context(scratch_home())
        give_memory(10_000 * scale)
        for name in ("Desktop", "Documents", "Downloads", "Music", "Pictures", "Videos", "bin"):
            (home / name).mkdir()
        (rea := home / "bin/rea").write_text(f"""#!/bin/sh\necho '{{"evidence_id": "{MARK}"}}'\n""")
        rea.chmod(0o755)
        sound = stack.enter_context(SoundServer())
        os.environ["PULSE_SERVER"] = sound.address
        width, height = (40 * round(side * scale**0.5) for side in (32, 20))
        paint(stack.enter_context(virtual_screen(home, width, height)), scale)

        made = Computer(home, sound, scale)
        chat, eyes, judge = (stack.enter_context(ModelServer(step)) for step in (made.reply, f"A {MARK}.", "OK"))
        search = stack.enter_context(LoopbackServer(_Search))
        search.hits = made.hits(search.root)
        stack.enter_context(weather_service())
        configure(
            model={"base_url": chat.url, "name": "scripted"},
            vision={"base_url": eyes.url, "name": "scripted", "share_with_mcp": True},
            web_search={"searxng_url": search.root, "pages": 0},
            memory={"share_with_mcp": True},
            listen={"allow_agents": True},
            inspection={"enabled": True, "binary": str(rea)},
            web={"port": 0},
            coding={
                "agent": "script",
                "agents": {"script": {"command": ["sh", "-c", "echo Added > CHANGELOG"]}},
                "folder": str(home / "Documents/project"),
                "judge": {"base_url": judge.url, "name": "scripted"},
            },
        )
        subprocess.run([*SAYSO, "route"], input=b"", check=True)  # trains the router, if its phrases have changed
        yield made
