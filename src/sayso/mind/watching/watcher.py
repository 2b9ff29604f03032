"""Looks at the screen every so often. `_look` is the flow: a screenshot, the detector, then the vision model."""

import asyncio
import time
from collections.abc import Callable
from dataclasses import dataclass

from sayso.config.watch import WatchSettings
from sayso.core.errors import BadUsage, Denied, SaysoError
from sayso.core.events import Events, Spotted
from sayso.engines.detector import Detector
from sayso.mind.sight import Sight
from sayso.mind.speaking_first.remarks import Remarks
from sayso.mind.unless import unless
from sayso.mind.watching.describer import Describer
from sayso.mind.watching.glance import Cells, Glance, changed, glance

# More than a caret or a clock, as a share of the picture.
STIRRED = 0.001
# Of a core. Screenshots of a large, still screen are spaced out to keep within it.
STILL_SHARE = 0.01


@dataclass(frozen=True)
class Surroundings:
    allowed: Callable[[], bool]
    """False while the screen is locked, for one."""
    busy: Callable[[], bool]
    """Whether a turn is under way."""
    indicate: Callable[[bool], None]


class Watcher:
    def __init__(
        self,
        settings: WatchSettings,
        describer: Describer | None,
        detector: Detector | None,
        events: Events,
        around: Surroundings,
        sight: Sight,
        remarks: Remarks | None,
    ) -> None:
        self._settings, self._describer, self._detector = settings, describer, detector
        self._events, self._around, self._sight, self._remarks = events, around, sight, remarks
        self._pause_s = settings.every_s
        self._last: Cells | None = None
        self._last_at = 0.0
        self._searched: Cells | None = None
        self._objects: set[str] = set()
        self._failing = False

    async def run(self) -> None:
        try:
            while True:
                self._around.indicate(allowed := self._around.allowed())
                if not allowed:
                    self._sight.forget()
                if not self._in_the_way():
                    await self._try_to_look()
                await asyncio.sleep(self._pause_s)
        finally:
            self._around.indicate(False)

    def _in_the_way(self) -> bool:
        return self._around.busy() or not self._around.allowed()

    async def _try_to_look(self) -> None:
        try:
            await unless(self._in_the_way, self._look())
        except (BadUsage, Denied):
            raise
        except SaysoError as error:
            if not self._failing:
                self._events.notify(f"Watching failed, and will try again. {error}")
            self._failing = True

    async def _look(self) -> None:
        seen = await asyncio.to_thread(glance, self._settings)
        still = changed(self._last, seen.cells) < STIRRED
        self._pause_s = max(self._settings.every_s, seen.cpu_s / STILL_SHARE if still else 0)
        self._last, self._last_at = seen.cells, time.monotonic()
        self._update_sight(seen)
        if self._detector and changed(self._searched, seen.cells) >= STIRRED and not self._in_the_way():
            await self._search(self._detector, seen)
        if self._describer and self._describer.wants(seen) and not self._in_the_way():
            await self._describe(self._describer, seen)
            self._update_sight(seen)

    def _update_sight(self, seen: Glance) -> None:
        latest = self._describer.latest if self._describer else None
        if latest and self._around.allowed() and changed(latest.cells, seen.cells) < STIRRED:
            self._sight.saw(latest.text, self._last_at)
        else:
            self._sight.forget()

    async def _search(self, detector: Detector, seen: Glance) -> None:
        objects = await asyncio.to_thread(detector.find, seen.picture)
        if new := sorted(objects - self._objects):
            self._events.publish(Spotted(new))
            if self._remarks:
                self._remarks.spotted(new)
        self._searched, self._objects = seen.cells, objects

    async def _describe(self, describer: Describer, seen: Glance) -> None:
        try:
            description = await describer.describe(seen, with_remark=bool(self._remarks and self._remarks.welcome()))
        except Denied as denial:
            if not self._detector:
                raise
            self._describer = None
            self._events.notify(f"Only the detector is watching now. {denial}")
            return
        self._failing = False
        if self._remarks and description.remark:
            self._remarks.about_screen(description.remark, self._last_at)
