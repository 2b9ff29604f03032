"""What a conversation tells those who watch it: the terminal, `--json`, the web page."""

import asyncio
import dataclasses
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Literal, TypeVar, cast

Source = Literal["ptt", "vad", "wake"]
StateName = Literal["idle", "listening", "thinking", "speaking"]
BACKLOG = 2000


@dataclass(frozen=True)
class Event:
    def record(self) -> dict[str, Any]:
        """As a line of `--json`."""
        name = re.sub("(?<=.)([A-Z])", r"_\1", type(self).__name__).lower()
        return {"event": name} | {key: value for key, value in dataclasses.asdict(self).items() if value is not None}


@dataclass(frozen=True)
class State(Event):
    state: StateName


@dataclass(frozen=True)
class Partial(Event):
    transcript: str


@dataclass(frozen=True)
class UtteranceReady(Event):
    transcript: str
    language: str
    source: Source
    started_utc: str
    ended_utc: str
    device_number: int
    audio_path: str | None = None


@dataclass(frozen=True)
class Typed(Event):
    text: str


@dataclass(frozen=True)
class ReplyText(Event):
    """The next piece of a reply."""

    text: str


@dataclass(frozen=True)
class Reply(Event):
    """A reply's whole text. Its sound may still be playing."""

    text: str
    tools: list[str]


@dataclass(frozen=True)
class Interrupted(Event):
    heard: str


@dataclass(frozen=True)
class Latency(Event):
    """Milliseconds from the end of the user's turn. The steps overlap, and a guess can put one below zero."""

    recognised_ms: int
    first_word_ms: int
    confirmed_ms: int
    first_sound_ms: int


@dataclass(frozen=True)
class Held(Event):
    """Why the microphone is kept closed. Empty once it is free again."""

    reasons: list[str]


@dataclass(frozen=True)
class Awake(Event):
    """The wake word was heard, or the follow-up window has closed."""

    awake: bool


@dataclass(frozen=True)
class Watching(Event):
    """Whether Sayso is looking at the screen."""

    on: bool


@dataclass(frozen=True)
class Spotted(Event):
    """The detector sees objects on the screen that were not there before."""

    objects: list[str]


@dataclass(frozen=True)
class WebReady(Event):
    url: str
    overlay_url: str


@dataclass(frozen=True)
class Notice(Event):
    text: str


E = TypeVar("E", bound=Event)


class Events:
    """A watcher that falls behind loses the oldest events. It can never stall the conversation."""

    def __init__(self) -> None:
        self._queues: list[asyncio.Queue[Event]] = []
        self._latest: dict[type[Event], Event] = {}

    def latest(self, kind: type[E]) -> E | None:
        return cast("E | None", self._latest.get(kind))

    def publish(self, event: Event) -> None:
        self._latest[type(event)] = event
        for queue in self._queues:
            if queue.full():
                queue.get_nowait()
            queue.put_nowait(event)

    def notify(self, text: str) -> None:
        self.publish(Notice(text))

    @contextmanager
    def watch(self) -> Iterator[asyncio.Queue[Event]]:
        queue = asyncio.Queue[Event](BACKLOG)
        self._queues.append(queue)
        try:
            yield queue
        finally:
            self._queues.remove(queue)
