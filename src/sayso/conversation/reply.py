"""One reply: a task that can be cancelled at any point, and its own playback."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable

from sayso.core import events as told
from sayso.core.errors import SaysoError
from sayso.core.tasks import cancel
from sayso.mind.turn import Turn
from sayso.mouth.speech import POLL_S, Speech


class Reply:
    """It is made at once, but nothing of it is shown or heard before `release`."""

    def __init__(
        self,
        turn: Turn,
        pieces: AsyncIterator[str],
        speech: Speech | None,
        events: told.Events,
        on_over: Callable[["Reply"], None],
        respell: Callable[[str], str],
        shown: bool = True,
    ) -> None:
        """Its text is not `shown` if it has been before."""
        self.turn, self.speech = turn, speech
        self.text = ""
        self.put_off = False
        """A call or a meeting has kept some of it from being spoken."""
        self._events, self._respell = events, respell
        self._show = events.publish if shown else lambda _: None
        self._complete = False
        self._created = self._first_word = self._released = time.monotonic()
        self._user_finished: float | None = None
        self._task = asyncio.create_task(self._run(pieces, on_over))

    @property
    def heard(self) -> str:
        return self.speech.heard() if self.speech else self.text

    @property
    def ready(self) -> bool:
        """Whether it would begin at once."""
        return bool(self.speech.playback.written if self.speech else self.text)

    @property
    def sounding(self) -> bool:
        return bool(self.speech and self.speech.playback.started)

    def release(self, user_finished: float | None) -> None:
        self._user_finished, self._released = user_finished, time.monotonic()
        self.turn.confirmed.set()
        self.pause(False)
        if self.text:
            self._show(told.ReplyText(self.text))

    def pause(self, paused: bool) -> None:
        if self.speech:
            self.speech.playback.paused = paused

    def silence(self) -> None:
        """The rest is only shown."""
        if self.speech:
            self.speech.playback.close()
            self.speech = None

    def cancel(self) -> None:
        cancel(self._task)
        if self.speech:
            self.speech.playback.close()
        if self.turn.confirmed.is_set():
            if self.text and not self._complete:
                self._show(told.Reply(self.text, self.turn.tools))
            self._show(told.Interrupted(self.heard))

    async def _run(self, pieces: AsyncIterator[str], on_over: Callable[["Reply"], None]) -> None:
        try:
            async with asyncio.TaskGroup() as group:
                if self.speech:
                    group.create_task(self._speak(self.speech, on_over))
                await self._write(pieces)
        except* Exception as failure:  # a fault in one reply must not end the conversation
            await self.turn.confirmed.wait()
            self._events.notify(f"The reply failed: {failure.exceptions[0]!r}")
        self.silence()
        on_over(self)

    async def _write(self, pieces: AsyncIterator[str]) -> None:
        async for written in pieces:
            piece = self._respell(written)
            if not self.text:
                self._first_word = time.monotonic()
            self.text += piece
            if self.speech:
                self.speech.add(piece)
            if self.turn.confirmed.is_set():
                self._show(told.ReplyText(piece))
        if self.speech:
            self.speech.end()
        await self.turn.confirmed.wait()
        self._complete = True
        if self.text:
            self._show(told.Reply(self.text, self.turn.tools))

    async def _speak(self, speech: Speech, on_over: Callable[["Reply"], None]) -> None:
        timing = asyncio.create_task(self._report_first_sound(speech))
        watching = asyncio.create_task(self._end_if_moot(on_over))
        try:
            await speech.run()
        except SaysoError as error:
            self._events.notify(str(error))
        finally:
            timing.cancel()
            watching.cancel()
        self.silence()

    async def _end_if_moot(self, on_over: Callable[["Reply"], None]) -> None:
        await self.turn.moot.wait()
        on_over(self)

    async def _report_first_sound(self, speech: Speech) -> None:
        while not speech.playback.started:  # noqa: ASYNC110 - set on the audio thread, which only copies
            await asyncio.sleep(POLL_S)
        self._events.publish(told.State("speaking"))
        if origin := self._user_finished:
            moments = self._created, self._first_word, self._released, speech.playback.started
            self._events.publish(told.Latency(*(round((moment - origin) * 1000) for moment in moments)))
