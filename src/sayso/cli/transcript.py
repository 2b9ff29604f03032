"""Printing a conversation as it happens."""

import asyncio
import json
import sys

import click

from sayso.cli.output import printable
from sayso.core import events as told

GROWING_LETTERS = 600


class Transcript:
    """Whole lines go to standard output. The lines that are still growing are kept in `unfinished`."""

    def __init__(self, as_json: bool) -> None:
        self._as_json = as_json
        self._growing = {"sayso": "", "you": ""}

    @property
    def unfinished(self) -> list[str]:
        return [f"{speaker}: {text[-GROWING_LETTERS:]}" for speaker, text in self._growing.items() if text]

    async def follow(self, queue: asyncio.Queue[told.Event]) -> None:
        try:
            while True:
                # On a thread, so that a reader who has stopped reading holds up only this task.
                await asyncio.to_thread(self._print, await queue.get())
        finally:
            while not queue.empty():
                self._print(queue.get_nowait())

    def _print(self, event: told.Event) -> None:
        if self._as_json:
            click.echo(json.dumps(event.record()))
        elif line := self._line(event):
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
