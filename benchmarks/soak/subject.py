"""The `sayso talk` process, as it looks from outside."""

import json
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import psutil

from sayso.core.tether import is_alive

T = TypeVar("T")
Event = dict[str, Any]

TALK = [sys.executable, "-m", "sayso", "talk", "--listen", "vad", "--json"]
ENDING_S = 10


class Miss(Exception):
    """Sayso did not do what it must."""


class Size(NamedTuple):
    mb: float
    threads: float
    files: float
    children: float


class Subject:
    """Its events go to LOG.jsonl, each with the second of its arrival, and its standard error to LOG.txt."""

    def __init__(self, enter: list[str], env: dict[str, str], log: Path) -> None:
        self.events: list[Event] = []
        self.state = "idle"
        self.errors = log.with_suffix(".txt")
        self._log = log.with_suffix(".jsonl").open("w", buffering=1)
        self._born = time.monotonic()
        self._children: set[psutil.Process] = set()
        with self.errors.open("w") as errors:
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": errors}
            self._process = subprocess.Popen([*enter, *TALK], env=env, text=True, bufsize=1, **pipes)
        self._seen = psutil.Process(self._process.pid)
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def note(self, text: str) -> None:
        """Puts what the soak does among the events."""
        self._keep({"event": "soak", "text": text})

    def type(self, line: str) -> None:
        with suppress(BrokenPipeError):  # the next wait says that it has ended
            print(line, file=self._process.stdin)

    def since(self, mark: int, name: str) -> list[Event]:
        return [event for event in self.events[mark:] if event["event"] == name]

    def within(self, seconds: float, find: Callable[[], T]) -> T:
        """What `find` gives, as soon as that is true or the time is up."""
        deadline = time.monotonic() + seconds
        while not (found := find()) and time.monotonic() < deadline:
            if not self.alive:
                raise Miss(f"Sayso ended by itself, with status {self._process.returncode}")
            time.sleep(0.02)
        return found

    def expect(self, what: str, seconds: float, find: Callable[[], T]) -> T:
        if not (found := self.within(seconds, find)):
            raise Miss(f"waited {seconds} s for {what}; Sayso is {self.state}")
        return found

    def children(self) -> list[psutil.Process]:
        children = self._seen.children(recursive=True) if self.alive else []
        self._children.update(children)
        return children

    def size(self) -> Size:
        """Pages of mapped files are left out: more of a model's are read as new words come."""
        seen, memory = self._seen, self._seen.memory_info()
        return Size((memory.rss - memory.shared) >> 20, seen.num_threads(), seen.num_fds(), len(self.children()))

    def end(self, how: signal.Signals) -> list[str]:
        """Says what is still running afterwards, of Sayso and of every child that it was seen to have."""
        self.children()
        self.note(how.name)
        self._process.send_signal(how)
        deadline = time.monotonic() + ENDING_S
        while (left := list(filter(is_alive, [self._seen, *self._children]))) and time.monotonic() < deadline:
            time.sleep(0.05)
        names = [" ".join(process.cmdline()) for process in left]
        for process in left:
            process.kill()
        self._process.wait()
        self._reader.join()
        self._process.communicate()
        self._log.close()
        return names

    def _read(self) -> None:
        for event in map(json.loads, self._process.stdout):
            self._keep(event)
            self.state = event.get("state", self.state)

    def _keep(self, event: Event) -> None:
        self.events.append(stamped := {"at": round(time.monotonic() - self._born, 2)} | event)
        self._log.write(f"{json.dumps(stamped)}\n")
