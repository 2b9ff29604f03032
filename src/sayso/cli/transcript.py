"""Printing a conversation as it happens."""

import asyncio
import json
import sys
from collections.abc import AsyncIterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager

import click

from sayso.cli.output import erase_progress
from sayso.core import events as told
from sayso.core.printing import printable
from sayso.core.tasks import beside

GROWING_LETTERS = 600
# After Ctrl-C, how long a slow reader has for the last lines.
LAST_LINES_S = 0.5


class Transcript:
    """Whole lines go to standard output. The lines that are still growing are kept in `unfinished`."""

    def __init__(self, as_json: bool) -> None:
        self._as_json = as_json
        self._growing = {"sayso": "", "you": ""}
        # On a thread, so that a reader who has stopped reading holds up nothing else.
        self._printer = ThreadPoolExecutor(1)

    @property
    def unfinished(self) -> list[str]:
        return [f"{speaker}: {text[-GROWING_LETTERS:]}" for speaker, text in self._growing.items() if text]

    @asynccontextmanager
    async def following(self, events: told.Events) -> AsyncIterator[None]:
        with events.watch() as queue:
            try:
                async with beside(self._follow(queue)):
                    yield
            finally:
                rest = [queue.get_nowait() for _ in range(queue.qsize())]
                interrupted = (task := asyncio.current_task()) and task.cancelling()
                await asyncio.wait([self._print_soon(*rest)], timeout=LAST_LINES_S if interrupted else None)

    async def _follow(self, queue: asyncio.Queue[told.Event]) -> None:
        while True:
            await asyncio.shield(self._print_soon(await queue.get()))

    def _print_soon(self, *events: told.Event) -> asyncio.Future[None]:
        return asyncio.get_running_loop().run_in_executor(self._printer, self._print, *events)

    def _print(self, *events: told.Event) -> None:
        for event in events:
            if self._as_json:
                erase_progress()
                click.echo(json.dumps(event.record()))
            elif line := self._line(event):
                erase_progress()
                click.echo(line, sys.stdout)

    def _line(self, event: told.Event) -> str | None:
        match event:
            case told.Partial(text):
                self._growing["you"] = printable(text)
            case told.ReplyText(text):
                self._growing["sayso"] += printable(text)
            case told.State("idle"):
                self._growing.update(sayso="", you="")
            case told.State("thinking" | "speaking"):
                self._growing["you"] = ""
            case told.UtteranceReady(text) | told.Typed(text):
                return self._said("you", "cyan", text)
            case told.Reply(text):
                return self._said("sayso", "green", text)
            case told.Interrupted():
                return click.style("(interrupted)", dim=True)
            case told.Latency(first_sound_ms=ms):
                return click.style(f"(first sound after {ms} ms)", dim=True)
            case told.Held(reasons):
                text = f"Not listening, because of {' and '.join(reasons)}." if reasons else "The microphone is free."
                return click.style(printable(text), fg="yellow")
            case told.Watching(on):
                return click.style("Watching the screen." if on else "No longer watching the screen.", fg="yellow")
            case told.Spotted(objects):
                return click.style(printable(f"(on the screen: {', '.join(objects)})"), dim=True)
            case told.WebReady(url, overlay_url):
                return f"The page: {url}\nThe overlay for OBS: {overlay_url}"
            case told.Notice(text):
                return click.style(printable(text), fg="yellow")
        return None

    def _said(self, speaker: str, colour: str, text: str) -> str:
        self._growing[speaker] = ""
        return f"{click.style(f'{speaker}:', fg=colour, bold=True)} {printable(text.strip())}"
