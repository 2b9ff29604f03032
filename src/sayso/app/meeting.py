"""`sayso meeting`: a folder with the sound, a transcript and a summary."""

import asyncio
import contextlib
import os
import threading
from collections.abc import AsyncIterator, Callable, Iterable, Mapping
from datetime import datetime
from functools import partial
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

from sayso.app import models
from sayso.app.chat import open_chat
from sayso.app.own_devices import follow_mute, require_microphone
from sayso.audio import files
from sayso.config import Settings
from sayso.core.clock import RATE, Samples
from sayso.core.errors import SaysoError
from sayso.core.tasks import beside
from sayso.desktop import control, mute
from sayso.desktop.control_server import serving
from sayso.ear.meeting import recorder
from sayso.ear.meeting.lines import Line, lines
from sayso.ear.meeting.tape import Tape
from sayso.ear.meeting.transcript import TranscriptFile
from sayso.memory.long_term import open_memory
from sayso.mind.minutes import summarise

AUDIO, TRANSCRIPT, SUMMARY = "audio.wav", "transcript.txt", "summary.md"
RECORDING = "recording a meeting"


class Meeting:
    """`notify` and `on_line` may be called on any thread."""

    def __init__(self, settings: Settings, notify: Callable[[str], None], on_line: Callable[[Line], None]) -> None:
        self.stop, self._muted = asyncio.Event(), False
        self._settings, self._notify, self._on_line = settings, notify, on_line

    async def record(self, on_start: Callable[[Path], None]) -> Path:
        """Until `stop` is set."""
        if mute.is_muted():
            raise SaysoError("Not recording, because of mute. Run `sayso unmute` first.")
        await require_microphone(self._settings)
        microphone = recorder.Track(self._settings.audio.microphone, self._notify)
        far_side = recorder.far_side(self._settings.meeting.far_side, lambda text: self._notify(f"Far side: {text}"))
        if not far_side:
            self._notify("Only the microphone is recorded. For the far side of a call, set `meeting.far_side`.")
        tracks = [microphone, far_side] if far_side else [microphone]
        async with _sayso_silent():
            folder, cut_short = self._new_folder(), None
            transcript = TranscriptFile(folder / TRANSCRIPT)
            with contextlib.closing(Tape(folder / AUDIO, len(tracks))) as tape:
                writing = asyncio.create_task(asyncio.to_thread(self.write_down, tape.follow(), transcript))
                writing.add_done_callback(self._warn_of_failure)
                on_start(folder)
                try:
                    async with beside(follow_mute(partial(self._mute, microphone))):
                        await recorder.record(tracks, tape, self.stop)
                except OSError as error:
                    cut_short = error.strerror
                self.stop.set()
        with contextlib.closing(transcript):
            await writing
        if cut_short:
            raise SaysoError(f"The recording has stopped: {cut_short}. The notes up to then are in {folder}.")
        return folder

    async def read(self, path: Path) -> Path:
        """A recording that was made elsewhere, or whose transcript was cut short."""
        next(files.read(path))  # A broken file leaves no folder behind.
        folder, pieces = self._new_folder(), (piece[:, None] for piece in files.in_blocks(files.read(path), RATE))
        with contextlib.closing(TranscriptFile(folder / TRANSCRIPT)) as transcript:
            await asyncio.to_thread(self.write_down, pieces, transcript)
        return folder

    async def summarise(self, folder: Path) -> str:
        """Empty if nobody spoke."""
        if not (said := (folder / TRANSCRIPT).read_text(encoding="utf-8").splitlines()):
            return ""
        async with open_chat(self._settings.model.for_work(), self._settings.language, self._notify) as chat:
            summary = await summarise(said, chat)
        try:
            (folder / SUMMARY).write_text(f"{summary}\n", encoding="utf-8")
        except OSError as error:
            raise SaysoError(f"It cannot be saved: {error.strerror}. It says:\n{summary}") from None
        return summary

    def write_down(self, pieces: Iterable[Samples], transcript: TranscriptFile) -> None:
        recogniser, memory = models.recogniser(self._settings), open_memory(self._settings)
        for line in lines(pieces, recogniser):
            transcript.add(str(line))
            if notice := memory.keep_line(line.speaker, line.text, meeting=transcript.path.parent.name):
                self._notify(notice)
            self._on_line(line)

    def _warn_of_failure(self, writing: asyncio.Task[None]) -> None:
        if not self.stop.is_set() and not writing.cancelled() and (error := writing.exception()):
            self._notify(f"The transcript has stopped, but the sound is still being recorded: {error}")

    def _mute(self, microphone: recorder.Track, muted: bool) -> None:
        if muted != self._muted:
            self._muted = muted
            microphone.stream.want(not muted)
            self._notify("Muted: the microphone is closed." if muted else "The microphone is open again.")

    def _new_folder(self) -> Path:
        parent = self._settings.meeting.parent_folder
        parent.mkdir(parents=True, exist_ok=True)
        return Path(mkdtemp(prefix=f"{datetime.now():%Y-%m-%d-%H%M}-", dir=parent))  # which only this user can enter


@contextlib.asynccontextmanager
async def _sayso_silent() -> AsyncIterator[None]:
    """Puts a hold on the running Sayso or, if there is none, takes its place."""
    if not (status := await asyncio.to_thread(control.ask, {"do": "status"})):
        async with serving(_answer):
            yield
        return
    if status.get("state") == RECORDING or any(hold["key"] == "meeting" for hold in status["holds"]):
        raise SaysoError("A meeting is already being recorded.")
    threading.Thread(target=_tell_sayso, args=["meeting", 2 * recorder.LONGEST_H * 3600], daemon=True).start()
    try:
        yield
    finally:
        await asyncio.to_thread(_tell_sayso, "end_meeting", 5)


def _tell_sayso(what: str, timeout_s: float) -> None:
    with contextlib.suppress(SaysoError):  # A Sayso that has stopped is silent too.
        control.ask({"do": what}, timeout_s)


async def _answer(request: dict[str, Any]) -> Mapping[str, object]:
    match request["do"]:
        case "status":
            muted = mute.is_muted()
            holds = [{"key": "mute", "cause": "mute", "text": "mute"}] if muted else []
            status = {"running": True, "pid": os.getpid(), "state": RECORDING, "muted": muted, "holds": holds}
            return status | {"recording": [], "watching": {}}
        case "mute" | "unmute" | "reload" | "wake":  # Each is stored, and read when it is needed.
            return {}
    raise SaysoError(f"Not now: Sayso is {RECORDING}.")
