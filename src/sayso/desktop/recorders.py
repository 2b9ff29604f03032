"""Which of the programs that record from a microphone count as a call."""

import asyncio
import os
import random
import time
from collections.abc import Iterable
from dataclasses import dataclass

import psutil

from sayso.desktop.watching import Report

BRIEF_S = 1.0
BACK_OFF_S = (0.05, 0.6)


@dataclass(frozen=True)
class Recorder:
    id: str
    pid: int | None
    name: str
    other_names: tuple[str, ...] = ()


def process_name(pid: int) -> str:
    try:
        return psutil.Process(pid).name()
    except psutil.Error:
        return f"process {pid}"


def callers(recorders: Iterable[Recorder], ignore: Iterable[str]) -> list[Recorder]:
    ignored = set(map(comparable, ignore))
    return [
        recorder
        for recorder in recorders
        if recorder.pid != os.getpid() and ignored.isdisjoint(map(comparable, (recorder.name, *recorder.other_names)))
    ]


def comparable(name: str) -> str:
    return name.strip().casefold().removesuffix(".exe")


class RecordingCalls:
    """Turns the programs that record into holds.

    Two polite programs that open the microphone together both let go, and would then both come
    back, for ever. So after a brief recording the hold lasts a random moment longer, as on
    Ethernet: the first one back keeps the microphone, and the other waits for it.
    """

    def __init__(self, ignore: Iterable[str], report: Report[dict[str, str]]) -> None:
        self.callers: list[Recorder] = []
        self._ignore = tuple(ignore)
        self._report = report
        self._recorders: list[Recorder] = []
        self._since = 0.0
        self._back_off: asyncio.TimerHandle | None = None

    def ignore(self, programs: Iterable[str]) -> None:
        self._ignore = tuple(programs)
        self._since = 0.0
        self.saw(self._recorders)

    def saw(self, recorders: list[Recorder]) -> None:
        self._recorders = recorders
        before, self.callers = self.callers, callers(recorders, self._ignore)
        if self.callers == before:
            return
        self.stop()
        if not before:
            self._since = time.monotonic()
        if self.callers or time.monotonic() - self._since > BRIEF_S:
            self._report({f"call:{caller.id}": caller.name for caller in self.callers})
        else:
            self._back_off = asyncio.get_running_loop().call_later(random.uniform(*BACK_OFF_S), self._report, {})

    def stop(self) -> None:
        if self._back_off:
            self._back_off.cancel()
