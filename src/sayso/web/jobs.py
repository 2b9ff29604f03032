"""Plans and undos that the page has begun, for as long as they run."""

import asyncio
import itertools
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from sayso.guard import Caller, Progress
from sayso.web.board import Board


class Jobs:
    def __init__(self, board: Board) -> None:
        self._board = board
        self._numbers = itertools.count()
        self._shown: dict[int, dict[str, Any]] = {}
        self._cancels: dict[int, threading.Event] = {}

    @contextmanager
    def running(self, stoppable: bool) -> Iterator[Caller]:
        """The caller reports its progress to the page, from any thread."""
        number, loop = next(self._numbers), asyncio.get_running_loop()

        def show(progress: Progress) -> None:
            if number in self._cancels:
                share = progress.done / progress.total if progress.total else None
                self._shown[number] = {"id": number, "share": share, "stoppable": stoppable}
                self._board.post(jobs=list(self._shown.values()))

        def report(progress: Progress) -> None:
            loop.call_soon_threadsafe(show, progress)

        self._cancels[number] = threading.Event()
        show(Progress(0, None, ""))
        try:
            yield Caller("web", cancel=self._cancels[number], progress=report)
        finally:
            self._cancels.pop(number).set()  # if the wait for it was cancelled, it must not run on unseen
            del self._shown[number]
            self._board.post(jobs=list(self._shown.values()))

    def stop(self, number: int) -> None:
        if cancel := self._cancels.get(number):
            cancel.set()

    def stop_all(self) -> None:
        for cancel in self._cancels.values():
            cancel.set()
