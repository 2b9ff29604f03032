"""`sayso meeting` with the terminal as its face."""

import asyncio
import signal
import sys
import threading
import time
from datetime import timedelta
from pathlib import Path

import click

from sayso.app.meeting import AUDIO, SUMMARY, TRANSCRIPT, Meeting
from sayso.cli.output import show, warn
from sayso.config import Settings
from sayso.core.errors import SaysoError
from sayso.core.tasks import beside
from sayso.ear.meeting.lines import Line


class Screen:
    """Lines scroll by above the recording indicator."""

    def __init__(self, as_json: bool) -> None:
        self._as_json = as_json
        self._lock = threading.Lock()

    def show(self, record: dict[str, object], text: str) -> None:
        with self._lock:
            self._indicate("")
            show(self._as_json, record, text)

    def line(self, line: Line) -> None:
        self.show({"event": "line", **vars(line)}, str(line))

    def notify(self, text: str) -> None:
        with self._lock:
            self._indicate("")
            warn(text)

    async def indicate_until(self, stop: asyncio.Event) -> None:
        began = time.monotonic()
        while not stop.is_set():
            with self._lock:
                self._indicate(f"● Recording {timedelta(seconds=int(time.monotonic() - began))}")
            await asyncio.sleep(0.25)

    def _indicate(self, text: str) -> None:
        if sys.stderr.isatty():
            click.secho(f"\r{text:24}\r", nl=False, err=True, fg="red", bold=True)


async def meeting(settings: Settings, source: Path | None, wants_summary: bool, as_json: bool) -> None:
    screen = Screen(as_json)
    notes = Meeting(settings, screen.notify, screen.line)
    folder = await (notes.read(source) if source else _record(notes, screen))
    screen.show({"event": "transcribed", "file": folder / TRANSCRIPT}, f"The transcript is in {folder / TRANSCRIPT}.")
    if wants_summary:
        try:
            summary = await notes.summarise(folder)
        except SaysoError as error:
            raise SaysoError(f"There is no summary: {error}") from None
        if summary:
            record = {"event": "summary", "text": summary, "file": folder / SUMMARY}
            screen.show(record, f"\n{summary}\n\nThe summary is in {folder / SUMMARY}.")


async def _record(notes: Meeting, screen: Screen) -> Path:
    """The first Ctrl-C ends the recording, and a second the command."""
    loop, usual = asyncio.get_running_loop(), signal.getsignal(signal.SIGINT)

    def stop(*_: object) -> None:
        signal.signal(signal.SIGINT, usual)
        loop.call_soon_threadsafe(notes.stop.set)

    def started(folder: Path) -> None:
        signal.signal(signal.SIGINT, stop)
        screen.show({"event": "recording", "file": folder / AUDIO}, f"Recording to {folder}. Ctrl-C ends the meeting.")

    async with beside(screen.indicate_until(notes.stop)):
        return await notes.record(started)
