"""A running `Desktop` that keeps what it was told."""

import asyncio
import contextlib

from sayso.app.desktop import Desktop
from sayso.config.desktop import DesktopSettings


async def until(condition, seconds=5):
    async with asyncio.timeout(seconds):
        while not condition():
            await asyncio.sleep(0.005)


async def _idle(request):
    return {"state": "idle"}


class Observed(Desktop):
    def __init__(self, answer=_idle, **settings):
        self.changes, self.keys, self.notices = [], [], []
        super().__init__(
            DesktopSettings(**settings),
            on_holds=self.changes.append,
            on_key=self.keys.append,
            on_notice=self.notices.append,
            answer=answer,
        )

    async def held_by(self, *causes):
        await until(lambda: sorted(hold.cause for hold in self.holds.current) == sorted(causes))

    def watches(self, name):
        return self.status()["watching"][name]


@contextlib.asynccontextmanager
async def running(**settings):
    desktop = Observed(**settings)
    async with desktop.running():
        yield desktop
