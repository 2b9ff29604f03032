"""Connects what Sayso does unasked, watching the screen and speaking first, to a running conversation."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable, Coroutine, Iterator
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager
from functools import partial
from typing import Any

from sayso.app.mind import Shared
from sayso.app.talk import Talk
from sayso.config import Settings
from sayso.core import events as told
from sayso.core.errors import SaysoError
from sayso.core.language import language
from sayso.core.tasks import beside
from sayso.desktop import system
from sayso.desktop.watching import Watch
from sayso.engines.detector import Detector
from sayso.guard import Guard, Run, stopping
from sayso.mind.assistant import Assistant
from sayso.mind.sight import Sight
from sayso.mind.speaking_first.remarks import Remarks
from sayso.mind.turn import Announcement
from sayso.mind.watching.describer import Describer
from sayso.mind.watching.watcher import Surroundings, Watcher
from sayso.tools import _vision

Work = Callable[[], Coroutine[Any, Any, None]]
LOCK_UNKNOWN = (
    "Not watching, because Sayso cannot tell whether this screen is locked. To watch anyway, set watch.assume_unlocked."
)


class Lock:
    """Apart from the microphone's hold, which `desktop.listen_when_locked` turns off."""

    def __init__(self, sight: Sight) -> None:
        self._sight = sight
        self.locked: bool | None = None
        self.absences = asyncio.Queue[float]()  # in seconds, as each one ends
        self.watch = Watch[bool | None]("the screen lock", system.lock(), self._saw, None)
        self._since: float | None = None

    def _saw(self, locked: bool | None) -> None:
        if locked is None and self.locked:  # losing track of a locked screen does not unlock it
            return
        self.locked = locked
        if locked:
            self._sight.forget()
            self._since = self._since or time.time()  # the monotonic clock stops while the computer sleeps
        elif self._since:
            self.absences.put_nowait(time.time() - self._since)
            self._since = None


class Interjection:
    """Gets a remark into the conversation, if the floor is free."""

    def __init__(self, talk: Talk, mind: Assistant, lock: Lock) -> None:
        self._talk, self._mind, self._lock = talk, mind, lock

    def held(self) -> bool:
        return bool(self._talk.gate.holds or self._lock.locked) or stopping.kill_file().exists()

    def busy(self) -> bool:
        return self._talk.busy or self._talk.gate.busy or self._mind.awaits_answer

    async def say(self, announcement: Announcement) -> bool:
        if self.held() or self.busy():
            return False
        self._mind.announcements.put_nowait(announcement)
        await asyncio.sleep(0)  # the conversation takes it now, unless the user got there first
        announcement.withdraw()
        return announcement.turn.confirmed.is_set()


@asynccontextmanager
async def unasked(talk: Talk, settings: Settings, shared: Shared) -> AsyncIterator[None]:
    """Only with Sayso's own mind: an agent has no use for either."""
    mind, lock, events, guard = talk.mind, Lock(shared.sight), talk.events, shared.guard
    if not isinstance(mind, Assistant):
        yield
        return
    async with AsyncExitStack() as stack:
        work, remarks = list[Work](), None
        if settings.speak_first.enabled:
            run = stack.enter_context(_audited(guard, "speak_first"))
            opening, spoken = Interjection(talk, mind, lock), language(settings.language)
            remarks = Remarks(settings.speak_first, spoken, opening, shared.memory, shared.chat, guard.audit, run)
            work.append(partial(_apart, "Speaking first", remarks.run, events))
            work += [partial(_pass_on_turns, events, remarks), partial(_pass_on_returns, lock, remarks)]
        if settings.watch.enabled:
            run = stack.enter_context(_audited(guard, "watch", settings.watch.budget_usd))
            watcher = await asyncio.to_thread(_watcher, talk, settings, lock, shared.sight, remarks, run)
            work.append(partial(_apart, "Watching", partial(_watch, watcher, lock, settings, events), events))
        async with beside(lock.watch.run(events.notify), *(start() for start in work)):
            yield


def _watcher(talk: Talk, settings: Settings, lock: Lock, sight: Sight, remarks: Remarks | None, run: Run) -> Watcher:
    watch = settings.watch

    def allowed() -> bool:
        unlocked = watch.assume_unlocked if lock.locked is None else not lock.locked
        return unlocked and not stopping.kill_file().exists()

    def indicate(on: bool) -> None:
        if on != talk.watching:
            talk.events.publish(told.Watching(on))

    if watch.describe:
        _vision.destination(settings.vision)
    describer = Describer(settings, run) if watch.describe else None
    detector = Detector(watch.detector, watch.objects, watch.confidence) if watch.detector else None
    around = Surroundings(allowed, lambda: talk.busy, indicate)
    return Watcher(watch, describer, detector, talk.events, around, sight, remarks)


async def _apart(name: str, work: Work, events: told.Events) -> None:
    try:
        await work()
    except Exception as error:  # whatever goes wrong there, the conversation goes on
        events.notify(f"{name} has ended. {error if isinstance(error, SaysoError) else repr(error)}")


async def _watch(watcher: Watcher, lock: Lock, settings: Settings, events: told.Events) -> None:
    await lock.watch.tried.wait()
    if lock.locked is None and not settings.watch.assume_unlocked:
        events.notify(LOCK_UNKNOWN)
    await watcher.run()


async def _pass_on_turns(events: told.Events, remarks: Remarks) -> None:
    with events.watch() as queue:
        while True:
            match await queue.get():
                case told.UtteranceReady(text) | told.Typed(text):
                    remarks.user_said(text)


async def _pass_on_returns(lock: Lock, remarks: Remarks) -> None:
    while True:
        remarks.user_arrived(await lock.absences.get())


@contextmanager
def _audited(guard: Guard, title: str, budget_usd: float | None = None) -> Iterator[Run]:
    run = guard.audit.begin("voice", title, budget_usd)
    try:
        yield run
    finally:
        run.mark("done")
