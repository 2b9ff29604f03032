"""What is to be shown now, by topic.

Nothing is queued for a viewer. When one is ready, it asks what differs from the last that it saw, so one that is slow
skips ahead and one that has stalled costs nothing.
"""

import asyncio
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from typing import Any


class Board:
    def __init__(self) -> None:
        self.shown: dict[str, Any] = {}
        self.watched = asyncio.Event()
        self._viewers = 0
        self._changed = asyncio.Event()

    def post(self, **topics: Any) -> None:
        """A value must not change once it has been posted."""
        if any(self.shown.get(topic) != value for topic, value in topics.items()):
            self.shown.update(topics)
            self._changed.set()
            self._changed.clear()

    async def news(self, topics: Collection[str], seen: Mapping[str, Any]) -> dict[str, Any]:
        """Waits until there is some."""
        while not (news := {topic: self.shown[topic] for topic in topics if self.shown.get(topic) != seen.get(topic)}):
            await self._changed.wait()
        return news

    @contextmanager
    def viewing(self) -> Iterator[None]:
        self._viewers += 1
        self.watched.set()
        try:
            yield
        finally:
            self._viewers -= 1
            if not self._viewers:
                self.watched.clear()
